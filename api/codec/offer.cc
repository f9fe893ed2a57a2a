#include "api/codec/offer.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/placement.h"
#include "api/time.h"
#include "base/text.h"

namespace berth::codec {
namespace {

using api::Offer;

const char* OfferPhaseField(bool namespaced) {
  return namespaced ? "resourceOfferStatus" : "advertisementStatus";
}

// Liqo also prices images, by names that no resource could have.
api::ResourceList DecodePrices(Value prices) {
  api::ResourceList of_resources;
  for (const auto& [name, price] : DecodeNonNegative(prices)) {
    if (!api::CheckQualifiedName(name)) of_resources[name] = price;
  }
  return of_resources;
}

std::optional<api::Rooms> DecodeRooms(Value property) {
  if (!property) return std::nullopt;
  const Result<api::Rooms> rooms = api::ParseRooms(property.View());
  if (!rooms) property.Invalid(rooms.error().message);
  return rooms.value_or(api::Rooms());
}

api::TwinPlacement DecodeTwinPlacement(Value properties) {
  api::TwinPlacement placement{.reserved =
                                   properties[api::TwinPlacement::kReservedKey].View() == "true"};
  if (const Value selector = properties[api::TwinPlacement::kSelectorKey]) {
    for (const std::string_view entry : Split(selector.View(), ',')) {
      const std::vector<std::string_view> parts = Split(entry, '=');
      if (parts.size() != 2 || api::CheckQualifiedName(parts[0]) ||
          api::CheckLabelValue(parts[1])) {
        selector.Invalid("must be labels, such as pool=batch,disk=ssd");
        break;
      }
      placement.node_selector.emplace(parts[0], parts[1]);
    }
  }
  if (const Value taints = properties[api::TwinPlacement::kTaintsKey]) {
    for (const std::string_view key : Split(taints.View(), ',')) {
      if (api::CheckQualifiedName(key)) taints.Invalid("must be keys of taints, with commas");
      placement.tolerated_taints.emplace_back(key);
    }
  }
  return placement;
}

nlohmann::json EncodeOfferProperties(const Offer::Spec& spec) {
  nlohmann::json properties = nlohmann::json::object();
  if (spec.terms.rooms) properties[api::kRoomsKey] = api::FormatRooms(*spec.terms.rooms);
  const auto& [node_selector, taints, reserved] = spec.placement;
  std::vector<std::string> labels;
  for (const auto& [key, value] : node_selector) labels.push_back(key + "=" + value);
  if (!labels.empty()) properties[api::TwinPlacement::kSelectorKey] = Join(labels, ",");
  if (!taints.empty()) properties[api::TwinPlacement::kTaintsKey] = Join(taints, ",");
  if (reserved) properties[api::TwinPlacement::kReservedKey] = "true";
  return properties;
}

nlohmann::json EncodeLimitRange(const api::LimitRange& range) {
  nlohmann::json limits = nlohmann::json::array();
  for (const auto& [type, bounds] : {std::pair("Pod", range.pod), {"Container", range.container}}) {
    if (bounds == api::LimitRange::Bounds()) continue;
    limits.push_back({{"type", type}, {"min", Encode(bounds.min)}, {"max", Encode(bounds.max)}});
  }
  return {{"limits", limits}};
}

// An apply that empties a map leaves null in its place, which the CRD's schema refuses.
void DropEmptyMaps(nlohmann::json& object) {
  for (auto field = object.begin(); field != object.end();) {
    if (field->is_object()) DropEmptyMaps(*field);
    field = field->is_object() && field->empty() ? object.erase(field) : std::next(field);
  }
}

Offer::Reference DecodeKubeconfigReference(Value reference) {
  reference.AllowOnly({"name", "namespace"});
  const auto name_if_set = [](Value name, Value::NameRule rule) {
    return name.View().empty() ? "" : name.Name(rule);
  };
  return {.ns = name_if_set(reference["namespace"], api::CheckDnsLabel),
          .name = name_if_set(reference["name"], api::CheckDnsSubdomain)};
}

Offer::Spec DecodeOfferSpec(Value spec) {
  spec.AllowOnly({"clusterId", "kubeConfigRef", "timestamp", "timeToLive", "resourceQuota",
                  "prices", "labels", "images", "limitRange", "neighbors", "properties"});
  spec["resourceQuota"].AllowOnly({"hard", "scopes", "scopeSelector"});

  spec["timestamp"].Required().Time();
  spec["properties"].StringMap();

  Offer::Spec result{.cluster_id = DecodeClusterId(spec["clusterId"].Required()),
                     .kubeconfig = DecodeKubeconfigReference(spec["kubeConfigRef"].Required()),
                     .expires_at = spec["timeToLive"].Required().Time().value_or(Time()),
                     .capacity = DecodeOfferedCapacity(spec["resourceQuota"]["hard"]),
                     .terms = {.prices = DecodePrices(spec["prices"]),
                               .rooms = DecodeRooms(spec["properties"][api::kRoomsKey]),
                               .limits = DecodeLimitRange(spec["limitRange"])},
                     .placement = DecodeTwinPlacement(spec["properties"]),
                     .labels = DecodeLabels(spec["labels"]),
                     .images = spec["images"].Map(DecodeImage)};
  for (const auto& [node, size] : spec["neighbors"].Fields()) {
    result.neighbors[std::string(node)] = DecodeNonNegative(size);
  }
  return result;
}

Offer DecodeOffer(Value object, const api::Kind& kind) {
  Offer offer{.meta = DecodeMeta(object["metadata"]),
              .spec = DecodeOfferSpec(object["spec"].Required())};
  offer.errors = object.errors();
  const Value status = object["status"];
  offer.status = {
      .phase = status[OfferPhaseField(kind.namespaced)].OneOf<Offer::Phase>(Offer::kPhaseNames),
      .node = status["vnodeReference"]["name"].String(),
      .kubelet = {status["vkReference"]["namespace"].String(),
                  status["vkReference"]["name"].String()},
      .conditions = DecodeConditions(status["conditions"])};
  return offer;
}

}  // namespace

template <>
api::Advertisement Decode(Value object) {
  return {DecodeOffer(object, api::Advertisement::kKind)};
}

template <>
api::ResourceOffer Decode(Value object) {
  return {DecodeOffer(object, api::ResourceOffer::kKind)};
}

std::string EncodeStatusUpdate(const api::ObjectMeta& meta, const Offer::Status& status) {
  const api::Kind& kind = meta.ns.empty() ? api::Advertisement::kKind : api::ResourceOffer::kKind;
  nlohmann::json json = {
      {OfferPhaseField(kind.namespaced), Offer::kPhaseNames[static_cast<size_t>(status.phase)]},
      {"vkCreated", !status.node.empty()},
      {"conditions", Encode(status.conditions)}};
  if (!status.node.empty()) {
    json["vnodeReference"] = {{"name", status.node}};
    json["vkReference"] = {{"namespace", status.kubelet.ns}, {"name", status.kubelet.name}};
  }
  return EncodeStatusUpdate(kind, meta, json);
}

std::string EncodeOffer(const Offer& offer, Time now) {
  const Offer::Spec& spec = offer.spec;
  nlohmann::json images = nlohmann::json::array();
  for (const api::Image& image : spec.images) {
    images.push_back({{"names", image.names}, {"sizeBytes", image.size_bytes}});
  }
  nlohmann::json neighbors = nlohmann::json::object();
  for (const auto& [node, size] : spec.neighbors) neighbors[node] = Encode(size);
  nlohmann::json json = {{"apiVersion", offer.kind().api_version},
                         {"kind", offer.kind().name},
                         {"metadata", {{"name", offer.meta.name}}},
                         {"spec",
                          {{"clusterId", spec.cluster_id},
                           {"kubeConfigRef", {{"name", spec.kubeconfig.name}}},
                           {"timestamp", api::FormatTime(now)},
                           {"timeToLive", api::FormatTime(spec.expires_at)},
                           {"resourceQuota", {{"hard", Encode(spec.capacity)}}},
                           {"prices", Encode(spec.terms.prices)},
                           {"limitRange", EncodeLimitRange(spec.terms.limits)},
                           {"properties", EncodeOfferProperties(spec)},
                           {"labels", spec.labels},
                           {"images", images},
                           {"neighbors", neighbors}}}};
  DropEmptyMaps(json);
  return Dump(json);
}

std::string DecodeClusterId(Value id) {
  // The node's name is also the value of its hostname label.
  constexpr size_t kLongest = 63 - api::kVirtualNodePrefix.size();
  if (id.View().size() <= kLongest) return id.Name(api::CheckDnsLabel);
  id.Invalid(fmt::format("must be at most {} characters", kLongest));
  return id.String();
}

api::ResourceList DecodeOfferedCapacity(Value hard) {
  const auto too_much = api::Quantity::FromUnits(api::Resources::kMaxAmount);
  for (const auto& [name, value] : hard.Fields()) {
    if (const auto rule = api::CheckQualifiedName(name)) {
      value.Reject(fmt::format("Invalid resource name: {}", *rule));
    }
    const api::Quantity quantity = value.Quantity().value_or(api::Quantity());
    const bool countable = name == api::kPods || name.find('/') != std::string_view::npos;
    if (quantity > too_much) {
      value.Invalid("must be at most " + too_much.ToString());
    } else if (countable && quantity != api::Quantity::FromUnits(quantity.Units())) {
      value.Invalid("must be a whole number");
    }
  }
  return DecodeNonNegative(hard);
}

api::LimitRange DecodeLimitRange(Value range) {
  range.AllowOnly({"limits"});
  api::LimitRange result;
  for (const Value limit : range["limits"].Items()) {
    for (const char* unused : {"default", "defaultRequest", "maxLimitRequestRatio"}) {
      DecodeNonNegative(limit[unused]);
    }
    const api::LimitRange::Bounds bounds{DecodeOfferedCapacity(limit["min"]),
                                         DecodeOfferedCapacity(limit["max"])};
    if (limit["type"].View() == "Pod") result.pod = bounds;
    if (limit["type"].View() == "Container") result.container = bounds;
  }
  return result;
}

api::ResourceList DecodeNonNegative(Value quantities) {
  for (const auto& [name, value] : quantities.Fields()) {
    if (value.Quantity().value_or(api::Quantity()) < api::Quantity()) {
      value.Invalid("must not be negative");
    }
  }
  return quantities.ResourceList();
}

api::Image DecodeImage(Value image) {
  image.AllowOnly({"names", "sizeBytes"});
  return {.names = image["names"].Required().Strings(),
          .size_bytes = image["sizeBytes"].IntegerIn(0, api::Resources::kMaxAmount)};
}

}  // namespace berth::codec

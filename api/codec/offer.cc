#include "api/codec/offer.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/placement.h"

namespace berth::codec {
namespace {

using api::Offer;

const char* OfferPhaseField(bool namespaced) {
  return namespaced ? "resourceOfferStatus" : "advertisementStatus";
}

// The rules of a node's allocatable.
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

  // Berth has no use for these, but whoever reads the offer may.
  spec["timestamp"].Required().Time();
  spec["properties"].StringMap();
  for (const auto& [node, size] : spec["neighbors"].Fields()) DecodeNonNegative(size);
  for (const Value limit : spec["limitRange"]["limits"].Items()) {
    for (const char* bound : {"min", "max", "default", "defaultRequest", "maxLimitRequestRatio"}) {
      DecodeNonNegative(limit[bound]);
    }
  }

  return {.cluster_id = DecodeClusterId(spec["clusterId"].Required()),
          .kubeconfig = DecodeKubeconfigReference(spec["kubeConfigRef"].Required()),
          .expires_at = spec["timeToLive"].Required().Time().value_or(Time()),
          .capacity = DecodeOfferedCapacity(spec["resourceQuota"]["hard"]),
          .prices = DecodeNonNegative(spec["prices"]),
          .labels = DecodeLabels(spec["labels"]),
          .images = spec["images"].Map(DecodeImage)};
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

std::string DecodeClusterId(Value id) {
  // The node's name is also the value of its hostname label.
  constexpr size_t kLongest = 63 - api::kVirtualNodePrefix.size();
  if (id.View().size() <= kLongest) return id.Name(api::CheckDnsLabel);
  id.Invalid(fmt::format("must be at most {} characters", kLongest));
  return id.String();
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

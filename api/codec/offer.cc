#include "api/codec/offer.h"

#include <nlohmann/json.hpp>

#include "api/time.h"
#include "base/text.h"

namespace berth::codec {
namespace {

using api::Offer;

constexpr Rules kAmounts{.each = &kQuantity, .entry = CheckAmount};

std::optional<api::Rooms> DecodeRooms(Value property, Value kinds) {
  if (!property) return std::nullopt;
  Result<api::Rooms> rooms = api::ParseRooms(property.View());
  if (!rooms) {
    property.Invalid(rooms.error().message);
  } else if (rooms = api::WithKinds(std::move(*rooms), kinds.View()); !rooms) {
    kinds.Invalid(rooms.error().message);
  }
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
  if (const Value name = properties[api::TwinPlacement::kPriorityKey]) {
    name.Name(api::CheckDnsSubdomain);
    placement.priority_class = name.String();
  }
  if (const Value ns = properties[api::TwinPlacement::kNamespaceKey]) {
    const std::vector<std::string_view> parts = Split(ns.View(), '/');
    if (parts.size() != 2) ns.Invalid("must be NAME/UID");
    placement.ns = parts.front();
    placement.ns_uid = parts.back();
  }
  return placement;
}

api::StringMap PropertiesOf(const Offer::Spec& spec) {
  api::StringMap properties;
  if (spec.terms.rooms) properties.emplace(api::kRoomsKey, api::FormatRooms(*spec.terms.rooms));
  if (spec.terms.rooms && !spec.terms.rooms->empty())
    properties.emplace(api::kRoomKindsKey, api::FormatKinds(*spec.terms.rooms));
  if (spec.terms.security != api::PodSecurity::kPrivileged)
    properties.emplace(api::OfferTerms::kSecurityKey, api::NameOf(spec.terms.security));
  if (spec.terms.takes_holds) properties.emplace(api::OfferTerms::kHoldsKey, "true");
  const auto& [node_selector, taints, reserved, priority_class, ns, ns_uid] = spec.placement;
  if (!priority_class.empty()) properties.emplace(api::TwinPlacement::kPriorityKey, priority_class);
  if (!ns.empty()) properties.emplace(api::TwinPlacement::kNamespaceKey, ns + "/" + ns_uid);
  std::vector<std::string> labels;
  for (const auto& [key, value] : node_selector) labels.push_back(key + "=" + value);
  if (!labels.empty()) properties.emplace(api::TwinPlacement::kSelectorKey, Join(labels, ","));
  if (!taints.empty()) properties.emplace(api::TwinPlacement::kTaintsKey, Join(taints, ","));
  if (reserved) properties.emplace(api::TwinPlacement::kReservedKey, "true");
  return properties;
}

template <Value::NameRule Rule>
void CheckNameIfSet(Value name) {
  if (!name.View().empty()) name.Name(Rule);
}

void DescribeOfferedQuota(Fields& fields, api::ResourceList& capacity) {
  constexpr std::string_view kUnread = "As in a ResourceQuota. Berth does not read it.";
  std::vector<std::string> scopes;
  const auto scope = [&](std::string& name) {
    fields.Required("scopeName", "", name);
    fields.Required("operator", "", std::string());
    fields.Optional("values", "", std::vector<std::string>());
  };
  fields.Optional("hard", "The node's allocatable resources, with 110 pods unless stated.",
                  capacity, {.max = 128, .each = &kQuantity, .entry = CheckAllocatable});
  fields.Optional("scopes", kUnread, std::vector<std::string>());
  fields.Optional("scopeSelector", kUnread,
                  [&] { fields.Optional("matchExpressions", "", Each{scopes, scope}); });
}

void DescribeOfferSpec(Fields& fields, Offer::Spec& spec) {
  const auto secret = [&] {
    fields.Optional("name", "The Secret's name.", spec.kubeconfig.name,
                    {.max = 253, .check = CheckNameIfSet<api::CheckDnsSubdomain>});
    fields.Optional("namespace",
                    "If set, it must be a ResourceOffer's own, or Berth's for an Advertisement.",
                    spec.kubeconfig.ns, {.max = 63, .check = CheckNameIfSet<api::CheckDnsLabel>});
  };
  const auto image = [&](api::Image& it) {
    fields.Required("names", "The names that the image goes by.", it.names);
    fields.Optional("sizeBytes", "The image's size.", it.size_bytes, {.min = 0, .int64 = true});
    it = DecodeImage(fields.input());
  };
  fields.Required("clusterId", "Names the offering cluster. Its node is called liqo-<clusterId>.",
                  spec.cluster_id, ClusterIdRules(/*immutable=*/true));
  fields.Required("kubeConfigRef",
                  "The Secret whose key kubeconfig leads to the offering cluster. It may hold only "
                  "inline credentials and an https server.",
                  secret);
  fields.Required("timestamp", "When the offer was made or last refreshed.", Time());
  fields.Required("timeToLive",
                  "The instant at which the offer expires, unless it is refreshed before.",
                  spec.expires_at);
  fields.Optional("resourceQuota", "The capacity on offer.",
                  [&] { DescribeOfferedQuota(fields, spec.capacity); });
  fields.Optional("prices", "The price of each resource, per hour of a core, a GiB or a device.",
                  spec.terms.prices, kAmounts);
  fields.Optional("labels", "Labels for the node. Only those that the OfferPolicy allows reach it.",
                  spec.labels, {.max = 128, .entry = CheckLabel});
  fields.Optional("images",
                  "Images that the offering cluster already has. The node lists the first 50.",
                  Each{spec.images, image});
  fields.Optional(
      "limitRange",
      "Limits on single pods and containers, as in a LimitRange. Berth honours min and max.",
      [&] { DescribeLimitRange(fields, spec.terms.limits, /*only_honoured=*/false); });
  fields.Optional(
      "neighbors",
      "The offering cluster's own virtual nodes and their sizes. Berth does not read it.",
      spec.neighbors, {.each = &kAmounts});
  fields.Optional("properties",
                  "Free-form facts about the offer. Berth reads those under berth.dev.",
                  PropertiesOf(spec));
  const Value properties = fields["properties"];
  spec.terms.rooms = DecodeRooms(properties[api::kRoomsKey], properties[api::kRoomKindsKey]);
  spec.terms.security = api::PodSecurityNamed(properties[api::OfferTerms::kSecurityKey].View());
  spec.terms.takes_holds = properties[api::OfferTerms::kHoldsKey].View() == "true";
  spec.terms.platform = api::Platform::Of(spec.labels);
  spec.placement = DecodeTwinPlacement(properties);

  // Liqo also prices images, by names that no resource could have.
  for (const auto& [name, price] : fields["prices"].Fields()) {
    if (api::CheckQualifiedName(name)) spec.terms.prices.erase(std::string(name));
  }
}

void DescribeOfferStatus(Fields& fields, Offer::Status& status, std::string_view verdict) {
  const auto kubelet = [&] {
    fields.Optional("name", "Its name.", status.kubelet.name);
    fields.Optional("namespace", "Its namespace.", status.kubelet.ns);
  };
  fields.Required(verdict, "The verdict. Empty while the offer waits for one.", status.phase,
                  {.choices = Offer::kPhaseNames});
  fields.Required("vkCreated", "Whether Berth runs a virtual node for the offer.",
                  !status.node.empty());
  fields.Optional("vkReference", "The Deployment that runs the virtual node, which is Berth's own.",
                  kubelet, {.written = !status.node.empty()});
  fields.Optional("vnodeReference", "The virtual node.",
                  [&] { fields.Optional("name", "Its name.", status.node); });
  DescribeConditions(fields,
                     "Accepted gives the reason for the verdict. Ready is True while the offer is "
                     "accepted and its cluster answers.",
                     status.conditions);
}

void DescribeOffer(Fields& fields, Offer& offer, Fields::Resource resource,
                   std::string_view verdict) {
  fields.Kind({resource.doc,
               resource.short_names,
               {{"Status", fmt::format(".status.{}", verdict)},
                {"Expiration", ".spec.timeToLive"},
                {"VkCreated", ".status.vkCreated", "boolean"},
                kReadyColumn,
                kReasonColumn,
                {.name = "Node", .path = ".status.vnodeReference.name", .wide = true},
                kMessageColumn,
                kAgeColumn}});
  fields.Required("spec", "What is offered, by whom and until when.",
                  [&] { DescribeOfferSpec(fields, offer.spec); });
  offer.errors = fields.input().errors();
  fields.Optional(
      "status",
      "What this cluster made of the offer. The offer's author needs no right to write it.",
      [&] { DescribeOfferStatus(fields, offer.status, verdict); });
}

}  // namespace

void Describe(Fields& fields, api::Advertisement& offer) {
  DescribeOffer(fields, offer,
                {"An Advertisement is another cluster's offer of capacity. Once accepted, it "
                 "appears as a virtual node. The schema is that of Liqo v0.2.1, plus conditions.",
                 {"adv"}},
                "advertisementStatus");
}

void Describe(Fields& fields, api::ResourceOffer& offer) {
  DescribeOffer(fields, offer,
                {"A ResourceOffer is an Advertisement that lives in a namespace, so that each peer "
                 "can be confined to its own. The schema is that of Liqo v0.2.1, plus conditions.",
                 {"offer", "offers"}},
                "resourceOfferStatus");
}

void DescribeLimitRange(Fields& fields, api::LimitRange& range, bool only_honoured) {
  static constexpr std::string_view kTypes[] = {"Pod", "Container"};
  constexpr Rules kBound{.each = &kQuantity, .entry = CheckAllocatable};
  std::vector<std::pair<std::string, api::LimitRange::Bounds>> limits = {
      {"Pod", range.pod}, {"Container", range.container}};
  std::erase_if(limits, [](const auto& it) { return it.second == api::LimitRange::Bounds(); });
  const auto limit = [&](auto& it) {
    auto& [type, bounds] = it;
    fields.Required("type", "What is limited.", type,
                    only_honoured ? Rules{.choices = kTypes} : Rules());
    fields.Optional("min", "The least that it may ask for.", bounds.min, kBound);
    fields.Optional("max", "The most that it may ask for.", bounds.max, kBound);
    for (const char* unused : {"default", "defaultRequest", "maxLimitRequestRatio"}) {
      if (!only_honoured) fields.Optional(unused, "", api::ResourceList(), kAmounts);
    }
    if (type == "Pod") range.pod = bounds;
    if (type == "Container") range.container = bounds;
  };
  fields.Required("limits", "One entry for each type.", Each{limits, limit},
                  only_honoured ? Rules{.max = 2} : Rules());
}

std::string EncodeStatusUpdate(const api::ObjectMeta& meta, const Offer::Status& status) {
  return meta.ns.empty() ? EncodeStatusUpdate<api::Advertisement>(meta, status)
                         : EncodeStatusUpdate<api::ResourceOffer>(meta, status);
}

std::string EncodeOffer(const Offer& offer, Time now) {
  api::ResourceOffer either{offer};  // The kinds have the same spec.
  nlohmann::json object =
      WritePart(offer.kind(), {.name = offer.meta.name}, "spec", DeclarationOf(either));
  object["spec"]["timestamp"] = api::FormatTime(now);
  return Dump(object);
}

void CheckClusterId(Value id) {
  constexpr size_t kLongest = *ClusterIdRules(false).max;
  if (id.View().size() > kLongest)
    return id.Invalid(fmt::format("must be at most {} characters", kLongest));
  id.Name(api::CheckDnsLabel);
}

void CheckAmount(std::string_view /*name*/, Value amount) {
  if (amount.Quantity().value_or(api::Quantity()) < api::Quantity())
    amount.Invalid("must not be negative");
}

void CheckAllocatable(std::string_view name, Value amount) {
  if (const auto rule = api::CheckQualifiedName(name)) {
    amount.Reject(fmt::format("Invalid resource name: {}", *rule));
  }
  const auto too_much = api::Quantity::FromUnits(api::Resources::kMaxAmount);
  const api::Quantity quantity = amount.Quantity().value_or(api::Quantity());
  const bool countable = name == api::kPods || name.find('/') != std::string_view::npos;
  if (quantity > too_much) {
    amount.Invalid("must be at most " + too_much.ToString());
  } else if (countable && quantity != api::Quantity::FromUnits(quantity.Units())) {
    amount.Invalid("must be a whole number");
  }
  CheckAmount(name, amount);
}

api::Image DecodeImage(Value image) {
  image.AllowOnly({"names", "sizeBytes"});
  return {.names = image["names"].Required().Strings(),
          .size_bytes = image["sizeBytes"].IntegerIn(0, api::Resources::kMaxAmount)};
}

}  // namespace berth::codec

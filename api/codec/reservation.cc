#include "api/codec/reservation.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/bandwidth.h"
#include "api/codec/meta.h"
#include "api/codec/placement.h"
#include "api/time.h"
#include "base/text.h"

namespace berth::codec {
namespace {

using api::Reservation;

constexpr size_t kMostEntries = 64;  // As in the CRD.

// The rules of a container's requests.
api::Resources DecodeSlotResources(Value resources, bool may_count_pods = false) {
  if (resources.Fields().size() > kMostEntries) resources.Reject("Too many: at most 64");
  for (const auto& [name, value] : resources.Fields()) {
    const bool extended = name.find('/') != std::string_view::npos;
    const bool native = name == api::kCpu || name == api::kMemory ||
                        name == api::kEphemeralStorage || name.starts_with("hugepages-") ||
                        (may_count_pods && name == api::kPods);
    if (const auto rule = api::CheckQualifiedName(name)) {
      value.Reject(fmt::format("Invalid resource name: {}", *rule));
    } else if (name == api::kSlotEgress || name == api::kSlotIngress) {
      value.Reject("Invalid resource name: use spec.bandwidth");
    } else if (name == "gpu") {
      value.Reject("Invalid resource name: a device has its maker's prefix, as in nvidia.com/gpu");
    } else if (!native && !extended) {
      value.Reject("Invalid resource name: " +
                   Suggest(name, {api::kCpu, api::kMemory, api::kEphemeralStorage, "hugepages-SIZE",
                                  "DOMAIN/NAME"}));
    }
    const api::Quantity quantity = value.Quantity().value_or(api::Quantity());
    if (quantity < api::Quantity()) value.Invalid("must not be negative");
    if (extended && quantity != api::Quantity::FromUnits(quantity.Units())) {
      value.Invalid("must be a whole number");
    } else if (name != api::kCpu && value.IsString() && value.View().ends_with('m')) {
      value.Warn("m means thousandths of a byte; Mi or M was probably meant");
    }
  }
  return api::Resources(resources.ResourceList());
}

int64_t DecodeRate(Value rate) {
  if (!rate) return 0;
  const Result<int64_t> parsed = api::ParseBandwidth(rate.IsString() ? rate.String() : rate.Json());
  if (!parsed) rate.Invalid(parsed.error().message);
  return parsed.value_or(0);
}

api::Resources DecodeSlotSize(Value spec) {
  const size_t earlier_errors = spec.errors().size();
  api::Resources size = DecodeSlotResources(spec["resources"]);
  spec["bandwidth"].AllowOnly({"egress", "ingress"});
  size.Set(api::kSlotEgress, DecodeRate(spec["bandwidth"]["egress"]));
  size.Set(api::kSlotIngress, DecodeRate(spec["bandwidth"]["ingress"]));
  if (size.empty() && spec.errors().size() == earlier_errors) {
    spec["resources"].Reject("Required value: a slot must hold some resource or bandwidth");
  }
  const bool has_huge_pages =
      std::ranges::any_of(size, [](const auto& it) { return it.first.starts_with("hugepages-"); });
  if (has_huge_pages && size[api::kCpu] == 0 && size[api::kMemory] == 0) {
    spec["resources"].Reject("Forbidden: as in a pod, huge pages need cpu or memory beside them");
  }
  return size;
}

std::string DecodeOwnerText(Value text) {
  if (text.View().empty()) text.Reject("Required value");
  if (text.View().size() > 253) text.Invalid("must be at most 253 characters");
  return text.String();
}

Reservation::Controller DecodeController(Value controller) {
  controller.AllowOnly({"kind", "name"});
  const std::string_view kind = controller["kind"].View();
  if (!kind.empty() && (kind[0] < 'A' || kind[0] > 'Z')) {
    controller["kind"].Invalid("must be written as in a manifest, such as Deployment");
  }
  return {DecodeOwnerText(controller["kind"]), DecodeOwnerText(controller["name"])};
}

Reservation::Owner DecodeOwner(Value owner) {
  const std::vector<std::string_view> ways = {"selector", "controller", "placeholder", "pod"};
  owner.AllowOnly(ways);
  if (std::ranges::count_if(ways, [&](auto way) { return static_cast<bool>(owner[way]); }) != 1) {
    owner.Invalid("must have exactly one of selector, controller, placeholder and pod");
  }
  if (const auto selector = DecodeLabelSelector(owner["selector"])) return *selector;
  if (const Value controller = owner["controller"]) return DecodeController(controller);
  if (const Value key = owner["placeholder"]) return Reservation::Placeholder{DecodeOwnerText(key)};
  return Reservation::PodName{owner["pod"].Name(api::CheckDnsSubdomain)};
}

void DecodeWhere(Value placement, Reservation::Spec& out) {
  placement.AllowOnly(
      {"nodeName", "nodeSelector", "nodeAffinity", "tolerations", "spreadBy", "packBy"});
  out.placement = {.node_name = placement["nodeName"].Name(api::CheckDnsSubdomain),
                   .node_selector = DecodeLabels(placement["nodeSelector"]),
                   .node_affinity = DecodeNodeAffinity(placement["nodeAffinity"]),
                   .tolerations = placement["tolerations"].Map(DecodeToleration)};
  out.spread_by = placement["spreadBy"].Name(api::CheckQualifiedName);
  out.pack_by = placement["packBy"].Name(api::CheckQualifiedName);
  if (placement["spreadBy"] && placement["packBy"]) {
    placement["packBy"].Invalid("must not be set beside spreadBy");
  }
}

std::optional<Duration> DecodeSpan(Value span) {
  const std::optional<Duration> duration = span.Duration();
  if (duration && *duration < Duration::zero()) span.Invalid("must not be negative");
  return duration;
}

void DecodeWhen(Value spec, Reservation::Spec& out) {
  out.ttl = DecodeSpan(spec["ttl"]);
  out.expires_at = spec["expiresAt"].Time();
  out.start_at = spec["startAt"].Time();
  out.lead_time = DecodeSpan(spec["leadTime"]);
  if (spec["ttl"] && spec["expiresAt"]) spec["ttl"].Invalid("must not be set beside expiresAt");
  if (out.start_at && out.expires_at && *out.expires_at <= *out.start_at) {
    spec["expiresAt"].Invalid("must be after startAt");
  }
}

void DecodePriority(Value spec, Reservation::Spec& out) {
  out.priority_class = spec["priorityClassName"].Name(api::CheckDnsSubdomain);
  out.may_preempt = spec["preemptionPolicy"].IndexIn({"Never", "PreemptLowerPriority"}) == 1;
  if (out.may_preempt && out.priority_class.empty()) {
    spec["priorityClassName"].Reject("Required value: preemptionPolicy is PreemptLowerPriority");
  }
}

void DecodePredecessor(Value replaces, Reservation::Spec& out) {
  if (!replaces) return;
  replaces.AllowOnly({"name", "uid", "workload", "boundToNode"});
  out.replaces = {.name = replaces["name"].Required().Name(api::CheckDnsSubdomain),
                  .uid = DecodeOwnerText(replaces["uid"]),
                  .bound_to_node = replaces["boundToNode"].Bool()};
  if (const Value workload = replaces["workload"])
    out.replaces->workload = DecodeController(workload);
  if (out.placement.node_name.empty() || !out.ttl || out.count > 1 || out.start_at) {
    replaces.Reject("Forbidden: needs placement.nodeName, a ttl, a count of 1 and no startAt");
  }
}

Reservation::Spec DecodeReservationSpec(Value spec) {
  spec.AllowOnly({"resources", "bandwidth", "count", "minCount", "placement", "owners", "reuse",
                  "ttl", "expiresAt", "startAt", "leadTime", "priorityClassName",
                  "preemptionPolicy", "replaces"});
  Reservation::Spec result{
      .size = DecodeSlotSize(spec),
      .count = spec["count"].IntegerIn(0, Reservation::kMaxCount, 1),
      .min_count = spec["minCount"].IntegerIn(1, Reservation::kMaxCount, 1),
      .owners = spec["owners"].Map(DecodeOwner),
      .reuse = spec["reuse"].OneOf<Reservation::Reuse>(Reservation::kReuseNames),
  };
  DecodeWhere(spec["placement"], result);
  DecodeWhen(spec, result);
  DecodePriority(spec, result);
  DecodePredecessor(spec["replaces"], result);
  if (result.owners.empty()) spec["owners"].Reject("Required value: say which pods may claim it");
  if (result.owners.size() > kMostEntries) spec["owners"].Reject("Too many: at most 64");
  // No error, since `kubectl scale` must be able to go below it.
  if (result.min_count > std::max<int64_t>(result.count, 1)) {
    spec["minCount"].Warn("is more than count, and so means all of count");
  }
  return result;
}

Reservation::Status DecodeReservationStatus(Value status) {
  Reservation::Status result{
      .observed_generation = status["observedGeneration"].Integer(),
      .revision = status["revision"].Integer(),
      .phase = status["phase"].OneOf<Reservation::Phase>(Reservation::kPhaseNames),
      .held = status["held"].Integer(),
      .claimed = status["claimed"].Integer(),
      .expires_at = status["expiresAt"].Time(),
      .size = api::Resources(status["resources"].ResourceList()),
      .conditions = DecodeConditions(status["conditions"]),
  };
  for (const Value slot : status["slots"].Items()) {
    const Value size = slot["resources"];
    result.slots.push_back({.id = slot["id"].Integer(),
                            .node = slot["node"].String(),
                            .size = size ? api::Resources(size.ResourceList()) : result.size,
                            .pod_name = slot["pod"]["name"].String(),
                            .pod_uid = slot["pod"]["uid"].String(),
                            .gathering = slot["gathering"].Bool()});
    result.usage.push_back(
        {slot["pods"].Integer(), api::Resources(slot["claimed"].ResourceList())});
  }
  return result;
}

nlohmann::json EncodeSlots(const Reservation::Status& status) {
  auto slots = nlohmann::json::array();
  for (size_t i = 0; i < status.slots.size(); ++i) {
    const Reservation::Slot& slot = status.slots[i];
    nlohmann::json json = {{"id", slot.id}, {"node", slot.node}};
    if (slot.size != status.size) json["resources"] = Encode(slot.size.ToList());
    if (slot.gathering) json["gathering"] = true;
    if (!slot.pod_uid.empty()) json["pod"] = {{"name", slot.pod_name}, {"uid", slot.pod_uid}};
    if (const Reservation::SlotUsage& usage = status.usage[i]; usage.pods > 0) {
      json["pods"] = usage.pods;
      json["claimed"] = Encode(usage.claimed.ToList());
    }
    slots.push_back(std::move(json));
  }
  return slots;
}

nlohmann::json EncodeController(const Reservation::Controller& controller) {
  return {{"kind", controller.kind}, {"name", controller.name}};
}

nlohmann::json EncodeNamedOwner(const Reservation::Owner& owner) {
  if (const auto* pod = std::get_if<Reservation::PodName>(&owner)) return {{"pod", pod->name}};
  if (const auto* it = std::get_if<Reservation::Placeholder>(&owner))
    return {{"placeholder", it->key}};
  return {{"controller", EncodeController(std::get<Reservation::Controller>(owner))}};
}

}  // namespace

template <>
Reservation Decode(Value object) {
  Reservation reservation{.meta = DecodeMeta(object["metadata"]),
                          .spec = DecodeReservationSpec(object["spec"].Required())};
  reservation.errors = object.errors();
  reservation.status = DecodeReservationStatus(object["status"]);
  return reservation;
}

std::string EncodeStatusUpdate(const api::ObjectMeta& meta, const Reservation::Status& status) {
  nlohmann::json json = {{"observedGeneration", status.observed_generation},
                         {"phase", Reservation::kPhaseNames[static_cast<size_t>(status.phase)]},
                         {"held", status.held},
                         {"claimed", status.claimed},
                         {"resources", Encode(status.size.ToList())},
                         {"slots", EncodeSlots(status)},
                         {"conditions", Encode(status.conditions)}};
  if (status.revision != 0) json["revision"] = status.revision;
  if (status.expires_at) json["expiresAt"] = api::FormatTime(*status.expires_at);
  return EncodeStatusUpdate(Reservation::kKind, meta, json);
}

template <>
api::ReservationPolicy Decode(Value object) {
  const Value spec = object["spec"].Required();
  spec.AllowOnly({"namespaceSelector", "maxHeld", "maxLifetime", "maxPriority"});
  api::ReservationPolicy policy{
      .meta = DecodeMeta(object["metadata"]),
      .namespaces = DecodeLabelSelector(spec["namespaceSelector"]).value_or(api::LabelSelector()),
      .max_lifetime = DecodeSpan(spec["maxLifetime"])};
  const api::Resources most = DecodeSlotResources(spec["maxHeld"], /*may_count_pods=*/true);
  for (const auto& [name, value] : spec["maxHeld"].Fields())
    policy.max_held.emplace(name, most[name]);
  if (policy.max_lifetime == Duration::zero()) {
    spec["maxLifetime"].Invalid("must be more than 0s; leave it out for no limit");
  }
  if (const Value priority = spec["maxPriority"]) policy.max_priority = priority.Integer();
  return policy;
}

std::string EncodeHoldOnDelete(const Reservation& hold) {
  const Reservation::Predecessor& pod = *hold.spec.replaces;
  nlohmann::json spec = {
      {"resources", Encode(api::WithoutBandwidth(hold.spec.size).ToList())},
      {"placement",
       {{"nodeName", hold.spec.placement.node_name},
        {"tolerations", Encode(hold.spec.placement.tolerations)}}},
      {"ttl", fmt::format("{}s", std::chrono::ceil<std::chrono::seconds>(*hold.spec.ttl).count())},
      {"replaces", {{"name", pod.name}, {"uid", pod.uid}, {"boundToNode", pod.bound_to_node}}}};
  if (!hold.spec.priority_class.empty()) spec["priorityClassName"] = hold.spec.priority_class;
  if (pod.workload) spec["replaces"]["workload"] = EncodeController(*pod.workload);
  for (const auto& [way, name] :
       {std::pair("egress", api::kSlotEgress), {"ingress", api::kSlotIngress}}) {
    if (hold.spec.size[name] != 0) spec["bandwidth"][way] = std::to_string(hold.spec.size[name]);
  }
  for (const Reservation::Owner& owner : hold.spec.owners) {
    spec["owners"].push_back(EncodeNamedOwner(owner));
  }
  return Dump(
      {{"apiVersion", Reservation::kKind.api_version},
       {"kind", Reservation::kKind.name},
       {"metadata", {{"name", hold.meta.name}, {"labels", {{api::kHoldOnDeleteLabel, "true"}}}}},
       {"spec", std::move(spec)}});
}

}  // namespace berth::codec

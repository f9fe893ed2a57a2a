#include "api/codec/reservation.h"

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
api::Resources DecodeSlotResources(Value resources) {
  for (const auto& [name, value] : resources.Fields()) {
    const bool extended = name.find('/') != std::string_view::npos;
    const bool native = name == api::kCpu || name == api::kMemory ||
                        name == api::kEphemeralStorage || name.starts_with("hugepages-");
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
  return size;
}

Reservation::Owner DecodeOwner(Value owner) {
  owner.AllowOnly({"selector", "controller", "placeholder"});
  const Value controller = owner["controller"];
  const Value placeholder = owner["placeholder"];
  const auto selector = DecodeLabelSelector(owner["selector"]);
  if ((selector ? 1 : 0) + (controller ? 1 : 0) + (placeholder ? 1 : 0) != 1) {
    owner.Invalid("must have exactly one of selector, controller and placeholder");
  }
  const auto text = [](Value value) {
    if (value.View().empty()) value.Reject("Required value");
    if (value.View().size() > 253) value.Invalid("must be at most 253 characters");
    return value.String();
  };
  if (selector) return *selector;
  if (!controller) return Reservation::Placeholder{placeholder ? text(placeholder) : ""};
  controller.AllowOnly({"kind", "name"});
  const std::string_view kind = controller["kind"].View();
  if (!kind.empty() && (kind[0] < 'A' || kind[0] > 'Z')) {
    controller["kind"].Invalid("must be written as in a manifest, such as Deployment");
  }
  return Reservation::Controller{text(controller["kind"]), text(controller["name"])};
}

api::Placement DecodeSlotPlacement(Value placement) {
  placement.AllowOnly({"nodeName", "nodeSelector", "nodeAffinity", "tolerations"});
  return {.node_name = placement["nodeName"].Name(api::CheckDnsSubdomain),
          .node_selector = DecodeLabels(placement["nodeSelector"]),
          .node_affinity = DecodeNodeAffinity(placement["nodeAffinity"]),
          .tolerations = placement["tolerations"].Map(DecodeToleration)};
}

Reservation::Spec DecodeReservationSpec(Value spec) {
  spec.AllowOnly(
      {"resources", "bandwidth", "count", "placement", "owners", "reuse", "ttl", "expiresAt"});
  Reservation::Spec result{
      .size = DecodeSlotSize(spec),
      .count = spec["count"].IntegerIn(0, Reservation::kMaxCount, 1),
      .placement = DecodeSlotPlacement(spec["placement"]),
      .owners = spec["owners"].Map(DecodeOwner),
      .reuse = spec["reuse"].OneOf<Reservation::Reuse>(Reservation::kReuseNames),
      .ttl = spec["ttl"].Duration(),
      .expires_at = spec["expiresAt"].Time(),
  };
  if (result.owners.empty()) spec["owners"].Reject("Required value: say which pods may claim it");
  if (result.owners.size() > kMostEntries) spec["owners"].Reject("Too many: at most 64");
  if (spec["resources"].Fields().size() > kMostEntries)
    spec["resources"].Reject("Too many: at most 64");
  if (result.ttl && *result.ttl < Duration::zero()) spec["ttl"].Invalid("must not be negative");
  if (spec["ttl"] && spec["expiresAt"]) spec["ttl"].Invalid("must not be set beside expiresAt");
  return result;
}

Reservation::Status DecodeReservationStatus(Value status) {
  Reservation::Status result{
      .observed_generation = status["observedGeneration"].Integer(),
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
                            .pod_uid = slot["pod"]["uid"].String()});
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
    if (!slot.pod_uid.empty()) json["pod"] = {{"name", slot.pod_name}, {"uid", slot.pod_uid}};
    if (const Reservation::SlotUsage& usage = status.usage[i]; usage.pods > 0) {
      json["pods"] = usage.pods;
      json["claimed"] = Encode(usage.claimed.ToList());
    }
    slots.push_back(std::move(json));
  }
  return slots;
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
  if (status.expires_at) json["expiresAt"] = api::FormatTime(*status.expires_at);
  return EncodeStatusUpdate(Reservation::kKind, meta, json);
}

}  // namespace berth::codec

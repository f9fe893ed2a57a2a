#include "testing/simulation/describe.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include "base/text.h"

namespace berth::scheduler::simulation {
namespace {

std::string If(bool holds, std::string_view word) { return holds ? fmt::format(" {}", word) : ""; }

std::string Field(std::string_view name, std::string_view value) {
  return value.empty() ? "" : fmt::format(" {}={}", name, value);
}

std::string Fields(const api::StringMap& map) {
  std::string text;
  for (const auto& [key, value] : map) text += Field(key.substr(key.rfind('/') + 1), value);
  return text;
}

std::string Fields(const api::Placement& placement) {
  return Field("node", placement.node_name) + Fields(placement.node_selector) +
         If(!placement.tolerations.empty(), "tolerant");
}

std::string Span(Time from, std::optional<Time> until) {
  return fmt::format(" {}..{}", Seconds(from.time_since_epoch()),
                     until ? fmt::to_string(Seconds(until->time_since_epoch())) : "");
}

struct DecisionDescriber {
  std::string operator()(const Bind& it) const {
    return fmt::format("bind {} to {}{}", it.pod->meta.Key(), it.node, Fields(it.annotations));
  }
  std::string operator()(const AskExtenders& /*it*/) const { return "ask extenders"; }
  std::string operator()(const PatchObjects& it) const { return it.purpose; }
  std::string operator()(const Preempt& it) const {
    std::string text = fmt::format("clear {} for {} of", it.node, it.pod->meta.Key());
    for (const Preempt::Victim& victim : it.victims) text += " " + victim.pod->meta.Key();
    return text;
  }
  std::string operator()(const ReportUnscheduled& it) const {
    return fmt::format("report {}{}: {}", it.pod->meta.Key(), Field("nominated", it.nominated_node),
                       it.condition.message);
  }
  std::string operator()(const StoreReservation& it) const { return "store " + it.key; }
  std::string operator()(const StartHold& it) const { return "hold for " + it.pod->meta.Key(); }
  std::string operator()(const StartGathering& it) const {
    return "gather for " + it.pod->meta.Key();
  }
  std::string operator()(const DeleteReservation& it) const {
    return "delete " + it.reservation.Key();
  }
  std::string operator()(const devices::CreateShieldClaim& it) const {
    return "shield " + it.device.ToString();
  }
  std::string operator()(const devices::DeleteShieldClaim& it) const {
    return "release " + it.claim.name;
  }
  std::string operator()(const devices::ListHeldDevices& /*it*/) const { return "list devices"; }
  std::string operator()(const ReportNoHold& it) const { return "hold nothing: " + it.why; }
  std::string operator()(const CreateShieldPod& it) const {
    return fmt::format("raise {} {}", it.shield_pod.meta.name, Describe(it.shield_pod));
  }
  std::string operator()(const FindShieldPod& it) const {
    return "seek " + it.shield_pod.meta.name;
  }
  std::string operator()(const EvictPod& it) const {
    return fmt::format("evict {}: {}", it.pod->meta.name, it.why);
  }
  std::string operator()(const WarnOfEviction& it) const { return "warn " + it.pod->meta.name; }
  std::string operator()(const AnnotateEnd& it) const { return "annotate " + it.pod->meta.name; }
  std::string operator()(const DeleteShieldPod& it) const { return "drop " + it.shield_pod.name; }
};

}  // namespace

std::string Describe(const api::Node& node) {
  return fmt::format("[{}]{}{}{}", node.allocatable.ToString(), Fields(node.meta.labels),
                     If(node.unschedulable, "cordoned"), If(!node.taints.empty(), "tainted"));
}

std::string Describe(const api::Pod& pod) {
  return fmt::format("[{}] by={} priority={}", pod.spec->requests.ToString(),
                     pod.spec->scheduler_name, pod.spec->priority) +
         Field("node", pod.node_name) + Fields(pod.spec->placement) +
         Field("nominated", pod.nominated_node) + Fields(pod.meta.labels) +
         Fields(pod.meta.annotations) + If(pod.meta.controller.has_value(), "replica") +
         If(!pod.spec->ports.empty(), "port") + If(!pod.spec->affinity.empty(), "affinity") +
         If(!pod.spec->spread.empty(), "spread") + If(!pod.spec->gates.empty(), "gated") +
         If(pod.meta.deleted.has_value(), "terminating") + If(pod.preempted, "preempted") +
         Field("limit", pod.spec->time_limit ? fmt::to_string(Seconds(*pod.spec->time_limit)) : "");
}

std::string Describe(const api::ShieldPod& shield_pod) {
  return fmt::format("[{}] of={}/{}", shield_pod.size.ToString(), shield_pod.reservation,
                     shield_pod.slot) +
         Field("node", shield_pod.node) + If(shield_pod.stands, "stands") +
         If(shield_pod.finished, "failed") + If(shield_pod.meta.deleted.has_value(), "terminating");
}

std::string Describe(const api::Reservation& reservation) {
  const api::Reservation::Spec& spec = reservation.spec;
  return fmt::format("{}x[{}] min={} {}", spec.count, spec.size.ToString(), spec.min_count,
                     api::Reservation::kReuseNames.at(static_cast<size_t>(spec.reuse))) +
         Fields(spec.placement) + Field("spread", spec.spread_by) + Field("pack", spec.pack_by) +
         Field("class", spec.priority_class) + If(spec.may_preempt, "preempts") +
         If(spec.adopt, "adopts") + If(spec.lead_time.has_value(), "gathers") +
         If(spec.firm, "firm") + If(spec.lend.has_value(), "lends") +
         If(spec.at_end == api::Reservation::AtEnd::kEvict, "evicts") +
         Span(reservation.Start(), reservation.Expiry()) + ": " + Describe(reservation.status);
}

std::string Describe(const api::Reservation::Slot& slot) {
  return fmt::format("({} on {} [{}]{}{})", slot.id, slot.node, slot.size.ToString(),
                     Field("for", slot.pod_name),
                     If(slot.gathering, "gathering") + If(slot.undersized, "undersized") +
                         If(slot.unsuitable_since.has_value(), "unsuitable") +
                         Field("adopted", Join(slot.adopted, ",")));
}

std::string Describe(const api::Reservation::Status& status) {
  std::string text =
      fmt::format("{} generation={} held={} claimed={}",
                  api::Reservation::kPhaseNames.at(static_cast<size_t>(status.phase)),
                  status.observed_generation, status.held, status.claimed);
  if (const api::Condition* ready = api::FindCondition(status.conditions, "Ready")) {
    text += Field("ready", ready->status);
  }
  if (const api::Condition* booked = api::FindCondition(status.conditions, api::kBooked))
    text += Field("booked", booked->status);
  if (const auto& it = status.booking)
    text += Span(it->terms.start, it->terms.end) + Field("on", Join(it->nodes, ","));
  for (size_t i = 0; i < status.slots.size(); ++i) {
    text += " " + Describe(status.slots[i]) + Field("used", status.usage[i].claimed.ToString());
  }
  return text;
}

std::string Describe(const Decision& decision) {
  std::string text;
  VisitBuiltIn(decision, [&](const auto& it) { text = DecisionDescriber()(it); });
  return text;
}

}  // namespace berth::scheduler::simulation

#include "scheduler/plugins/victims.h"

#include <algorithm>
#include <map>

namespace berth::scheduler {
namespace {

bool IsNearlyDone(const Cycle& cycle, const api::Pod& pod) {
  const VictimRules::Test& test = cycle.state.Read<VictimRules>().is_nearly_done;
  return test && test(pod);
}

bool IsSpared(const Cycle& cycle, const api::Pod& pod) {
  return std::ranges::any_of(cycle.state.Read<VictimRules>().spared,
                             [&](const VictimRules::Test& test) { return test(pod); });
}

Time StartOf(const Cycle& cycle, const api::Pod& pod) {
  return pod.started.value_or(cycle.attempt().started);
}

// The lowest is the most important.
auto Unimportance(const Cycle& cycle, const api::Pod& pod) {
  return std::tuple(-pod.spec->priority, !IsNearlyDone(cycle, pod), StartOf(cycle, pod),
                    std::string_view(pod.meta.uid));
}

struct Evictable {
  Resident resident;
  bool breaks_budget = false;
};

// In the order in which they are spared: those that a budget protects, then by importance.
std::vector<Evictable> EvictableOn(const Cycle& cycle, NodeIndex node) {
  std::vector<Evictable> pods;
  for (const Resident* resident : cycle.ledger().PodsOn(node)) {
    if (resident->pod->spec->priority < cycle.pod().spec->priority &&
        !IsSpared(cycle, *resident->pod) &&
        !IsStuckTerminating(*resident->pod, cycle.attempt().started)) {
      pods.push_back({*resident});
    }
  }
  std::ranges::sort(pods, {},
                    [&](const Evictable& it) { return Unimportance(cycle, *it.resident.pod); });

  std::map<const api::PodDisruptionBudget*, int64_t> disruptions;
  for (auto& [resident, breaks_budget] : pods) {
    const api::ObjectMeta& pod = resident.pod->meta;
    for (const auto& budget : cycle.catalog().In<api::PodDisruptionBudget>(pod.ns)) {
      if (pod.labels.empty() || budget->selector.requirements.empty() ||
          !budget->selector.Matches(pod.labels) ||
          std::ranges::count(budget->disrupted_pods, pod.name) != 0) {
        continue;
      }
      breaks_budget |= ++disruptions[budget.get()] > budget->disruptions_allowed;
    }
  }
  std::ranges::stable_partition(pods, &Evictable::breaks_budget);
  return pods;
}

// The lowest is the least.
auto HarmOf(const Cycle& cycle, const Victims& victims) {
  int64_t priorities = 0;
  int64_t nearly_done = 0;
  for (const PodPtr& pod : victims.pods) {
    priorities += pod->spec->priority + (int64_t{1} << 31);  // Even a negative one adds harm.
    nearly_done += IsNearlyDone(cycle, *pod) ? 1 : 0;
  }
  const api::Pod& top = *victims.pods.front();
  return std::tuple(victims.budgets_broken, top.spec->priority, priorities, victims.pods.size(),
                    nearly_done, -StartOf(cycle, top).time_since_epoch());
}

// A slot that gathers takes freed room first, unless the pod outranks it. Of one that yields, only
// the idle part stays out of reach.
void SupposeSlotsAfterEviction(const Cycle& cycle, NodeIndex node, WhatIf& what_if) {
  std::vector<SlotKey> slots;
  for (const SlotKey* slot : cycle.ledger().SlotsOn(node)) slots.push_back(*slot);
  for (const SlotKey& slot : slots) {
    const Room& room = *cycle.ledger().FindRoom(slot);
    if (!room.goal.empty()) {
      what_if.Hold(slot, cycle.pod().spec->priority > room.priority ? Amounts() : room.goal);
    } else if (!room.pods.empty() && cycle.slots().yields && cycle.slots().yields(slot)) {
      what_if.Hold({"idle part of " + slot.holder_uid, slot.id, slot.ns, slot.node}, room.Idle());
      what_if.Release(slot);
    }
  }
}

// The victims that would let the pod into `contested`. If that is null, into its free slot on the
// node, if it has one, or else into ordinary room.
std::optional<Victims> VictimsFor(Cycle& cycle, NodeIndex node,
                                  const UsableSlots::Contested* contested,
                                  const std::vector<Evictable>& evictable,
                                  FeasibleNodes::Histogram& reasons) {
  const auto is_slot_full = [&] {
    return contested != nullptr &&
           IsFull(cycle.ledger(), contested->slot, contested->held, cycle.amounts());
  };
  WhatIf what_if = cycle.Suppose();
  const UsableSlots::Free* own = api::Find(cycle.slots().free, node);
  if (contested != nullptr) {
    what_if.Release(contested->slot);
  } else if (own != nullptr) {
    own->SupposeTaken(what_if);
  }
  SupposeSlotsAfterEviction(cycle, node, what_if);
  for (const Evictable& pod : evictable) what_if.Remove(pod.resident);
  FeasibleNodes feasible_nodes(cycle.nodes(), node);
  cycle.Filter(feasible_nodes);
  if (!feasible_nodes.IsOpen(node)) {
    for (const auto& [reason, count] : feasible_nodes.reasons()) reasons[reason] += count;
    return std::nullopt;
  }
  if (is_slot_full()) return std::nullopt;

  Victims victims{node};
  for (const auto& [resident, breaks_budget] : evictable) {
    what_if.Add(resident);
    if (!is_slot_full() && cycle.Fits(node)) continue;
    what_if.Remove(resident);
    victims.pods.push_back(resident.pod);
    victims.budgets_broken += breaks_budget ? 1 : 0;
  }
  if (victims.pods.empty()) return std::nullopt;
  std::ranges::sort(victims.pods, {}, [&](const PodPtr& pod) { return Unimportance(cycle, *pod); });
  return victims;
}

}  // namespace

std::optional<Victims> FindVictims(Cycle& cycle, NodeIndex node,
                                   FeasibleNodes::Histogram& reasons) {
  const std::vector<Evictable> evictable = EvictableOn(cycle, node);
  if (evictable.empty()) {
    ++reasons["No preemption victims found for incoming pod"];
    return std::nullopt;
  }
  std::optional<Victims> best = VictimsFor(cycle, node, nullptr, evictable, reasons);
  const std::vector<UsableSlots::Contested>* contested = api::Find(cycle.slots().contested, node);
  if (contested == nullptr) return best;
  for (const UsableSlots::Contested& slot : *contested) {
    FeasibleNodes::Histogram counted_already;
    std::optional<Victims> found = VictimsFor(cycle, node, &slot, evictable, counted_already);
    if (found && (!best || IsGentler(cycle, *found, *best))) best = std::move(found);
  }
  return best;
}

bool IsGentler(const Cycle& cycle, const Victims& a, const Victims& b) {
  return HarmOf(cycle, a) < HarmOf(cycle, b);
}

bool IsStuckTerminating(const api::Pod& pod, Time now) {
  return pod.meta.deleted && now > *pod.meta.deleted + std::chrono::minutes(1);
}

}  // namespace berth::scheduler

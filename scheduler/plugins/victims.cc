#include "scheduler/plugins/victims.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "scheduler/plugins/shortage.h"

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

using LesserPods = std::vector<const Resident*>;

LesserPods LesserPodsOn(const Cycle& cycle, NodeIndex node) {
  LesserPods pods;
  for (const Resident* it : cycle.ledger().PodsOn(node)) {
    if (it->pod->spec->priority < cycle.pod().spec->priority && !IsSpared(cycle, *it->pod) &&
        !IsStuckTerminating(*it->pod, cycle.attempt().started)) {
      pods.push_back(it);
    }
  }
  return pods;
}

void SortByImportance(const Cycle& cycle, LesserPods& pods) {
  std::ranges::sort(pods, {}, [&](const Resident* it) { return Unimportance(cycle, *it->pod); });
}

bool IsChecked(const Cycle& cycle, ResourceId id) {
  return std::ranges::any_of(cycle.profile().At(Point::kFilter),
                             [&](const Profile::Entry& it) { return it->Checks(cycle, id); });
}

// What the pod needs beyond the node's free room.
Amounts LackOn(const Cycle& cycle, NodeIndex node) {
  Amounts lack;
  for (const auto [id, amount] : cycle.amounts()) {
    const int64_t beyond = amount - cycle.ledger().Free(id, node);
    if (resource::IsAllocatable(id) && beyond > 0 && IsChecked(cycle, id)) lack.Add(id, beyond);
  }
  return lack;
}

Amounts SumOf(const LesserPods& pods) {
  Amounts sum;
  for (const Resident* it : pods) sum.Add(it->amounts);
  return sum;
}

// Whether a filter could have no complaint before it comes to resources, nor any but their lack.
bool IsAMatterOfSums(const Cycle& cycle, NodeIndex node) {
  const auto is_surcharged = [&](Amounts::Entry it) {
    return cycle.ledger().Idle(it.id)[node] != 0;
  };
  return cycle.pod().spec->ports.empty() && std::ranges::none_of(cycle.amounts(), is_surcharged) &&
         !cycle.cluster().nominations.by_node().contains(cycle.nodes().Name(node));
}

// No victims that make up for `lack` are gentler than these: the least important, and as few as if
// each were the largest. The pods must be sorted, and have enough between them.
Victims GentlestConceivable(const LesserPods& pods, const Amounts& lack) {
  int64_t fewest = 1;
  for (const auto [id, amount] : lack) {
    int64_t largest = 1;
    for (const Resident* it : pods) largest = std::max(largest, it->amounts[id]);
    fewest = std::max(fewest, (amount + largest - 1) / largest);
  }
  Victims victims;
  for (const Resident* it : std::span(pods).last(fewest)) victims.pods.push_back(it->pod);
  return victims;
}

// In the order in which they are spared: those that a budget protects, then as they are given.
std::vector<Evictable> WithBudgets(const Cycle& cycle, const LesserPods& lesser) {
  std::vector<Evictable> pods;
  for (const Resident* it : lesser) pods.push_back({*it});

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

std::optional<Victims> FindVictims(Cycle& cycle, NodeIndex node,
                                   const std::vector<Evictable>& evictable,
                                   FeasibleNodes::Histogram& reasons) {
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

}  // namespace

bool VictimSearch::Try(NodeIndex node) {
  LesserPods lesser = LesserPodsOn(cycle_, node);
  if (lesser.empty()) {
    ++reasons["No preemption victims found for incoming pod"];
    return false;
  }

  // Without slots, an eviction frees no more than its pod has, so sums can spare the filters.
  const bool has_slots = !cycle_.ledger().SlotsOn(node).empty();
  const Amounts lack = LackOn(cycle_, node);
  const Amounts lack_after = lack.Without(SumOf(lesser));
  if (!has_slots && !lack_after.empty() && IsAMatterOfSums(cycle_, node)) {
    for (const auto [id, amount] : lack_after) ++reasons[ShortageOf(cycle_, id)];
    return false;
  }
  SortByImportance(cycle_, lesser);
  const bool has_one_to_beat = keep_ == Keep::kGentlest && !candidates.empty();
  if (has_one_to_beat && !has_slots && lack_after.empty() &&
      !IsGentler(cycle_, GentlestConceivable(lesser, lack), candidates.back())) {
    return LacksOnlyResources(node);
  }

  std::optional<Victims> found = FindVictims(cycle_, node, WithBudgets(cycle_, lesser), reasons);
  if (!found) return false;
  has_spared_budgets_ |= found->budgets_broken == 0;
  if (!has_one_to_beat || IsGentler(cycle_, *found, candidates.back()))
    candidates.push_back(std::move(*found));
  return true;
}

// A pod with affinity may need one of the victims to stay.
bool VictimSearch::LacksOnlyResources(NodeIndex node) {
  const auto is_affinity = [](const api::AffinityTerm& it) { return it.IsRequired() && !it.anti; };
  if (!IsAMatterOfSums(cycle_, node) ||
      std::ranges::any_of(cycle_.pod().spec->affinity, is_affinity))
    return false;
  if (!but_for_resources_) cycle_.FilterButForResources(but_for_resources_.emplace(cycle_.nodes()));
  return but_for_resources_->IsOpen(node);
}

bool MayEvictionHelp(const Cycle& cycle, NodeIndex node) {
  const LesserPods lesser = LesserPodsOn(cycle, node);
  if (lesser.empty()) return false;
  return !cycle.ledger().SlotsOn(node).empty() ||
         LackOn(cycle, node).Without(SumOf(lesser)).empty();
}

bool IsGentler(const Cycle& cycle, const Victims& a, const Victims& b) {
  return HarmOf(cycle, a) < HarmOf(cycle, b);
}

bool IsStuckTerminating(const api::Pod& pod, Time now) {
  return pod.meta.deleted && now > *pod.meta.deleted + std::chrono::minutes(1);
}

}  // namespace berth::scheduler

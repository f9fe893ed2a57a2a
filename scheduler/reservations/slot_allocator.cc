#include "scheduler/reservations/slot_allocator.h"

#include <algorithm>
#include <ranges>

#include "scheduler/reservations/slot_size.h"
#include "scheduler/reservations/slot_verification.h"

namespace berth::scheduler {
namespace {

// How long a slot that has nowhere to go keeps room that its owners can't use.
constexpr Duration kPatienceWithANode = std::chrono::minutes(10);

bool IsOutOfService(const Cluster& cluster, const Hold& hold, const Hold::Slot& slot) {
  const api::Node* node = cluster.nodes().At(hold.RoomOf(slot).node);
  const auto is_an_ailment = [&](const api::Taint& it) {
    return it.key.starts_with("node.kubernetes.io/") &&
           hold.spec().placement.IsRepelledBy({&it, 1});
  };
  return node != nullptr &&
         (node->unschedulable || std::ranges::any_of(node->taints, is_an_ailment));
}

// The unsuitable slots that won't wait for ever. A node that is cordoned or ailing is of no use to
// other pods either, so there only a slot that could gather elsewhere has a reason to leave. With
// `like`, such a node may be all that is wrong with the other slots, as their pods must spread.
std::vector<const Hold::Slot*> ImpatientSlotsOf(const Cluster& cluster, const Hold& hold) {
  std::vector<const Hold::Slot*> impatient;
  for (const Hold::Slot& slot : hold.slots() | std::views::values) {
    if (!slot.unsuitable_since || !hold.IsIdle(slot)) continue;
    const bool awaits_its_node = !hold.spec().lead_time && IsOutOfService(cluster, hold, slot);
    if (awaits_its_node && hold.spec().like) return {};
    if (!awaits_its_node) impatient.push_back(&slot);
  }
  return impatient;
}

}  // namespace

std::optional<Time> EndOfPatience(const Cluster& cluster, const Hold& hold) {
  std::optional<Time> first;
  for (const Hold::Slot* slot : ImpatientSlotsOf(cluster, hold)) {
    first = Earliest(first, *slot->unsuitable_since + kPatienceWithANode);
  }
  return first;
}

bool WantsRoom(const Hold& hold) {
  return std::ssize(hold.slots()) < hold.spec().count || !hold.departing.empty() ||
         std::ranges::any_of(
             hold.slots() | std::views::values,
             [&](const Hold::Slot& it) {
               return !hold.IsSpent(it) && (!it.IsHeld() || it.size != hold.spec().size);
             });
}

Allocation SlotAllocator::Run() {
  DropSurplus();
  GiveUpUnsuitable();
  RetryEviction();
  std::optional<Hold::Problem>& problem = hold_.remarks.problem = hold_.workload_problem;
  if (!WantsRoom(hold_)) return outcome_;

  Allowance allowance = AllowanceNow();
  SlotMover mover(cluster_, profile_, hold_, planner_, outcome_, now_);
  const std::string rejections = mover.Mend(allowance);
  mover.MoveGatherers();
  std::optional<Hold::Problem> too_few = hold_.MayPlace() ? Fill(allowance) : std::nullopt;
  JudgeByRehearsal(cluster_, profile_, hold_, now_);
  if (too_few) hold_.SetHeadroom(AllowanceNow().Headroom());
  const int64_t may_have =
      std::ssize(hold_.slots()) - hold_.CountSpare() + hold_.remarks.headroom.to_hold;
  if (hold_.CountHeld() < may_have && mover.Repack(may_have) && too_few) {
    Allowance rest = AllowanceNow();
    too_few = Fill(rest);
    hold_.SetHeadroom(rest.Headroom());
  }
  if (!hold_.departing.empty()) {
    Allowance for_successors = AllowanceNow();
    mover.Relieve(for_successors);
    JudgeByRehearsal(cluster_, profile_, hold_, now_);
    outcome_.wants = Amounts();
  }
  hold_.remarks.daemons_awaited_until = planner_.daemons_awaited_until();
  hold_.remarks.fit_nowhere = CountHelpedByNodes();

  const bool awaits_victims = hold_.CountGathering() > 0 || !outcome_.preemptions.empty();
  if (hold_.terms.may_preempt && awaits_victims && hold_.next_eviction <= now_) {
    hold_.next_eviction = now_ + kEvictionPatience;
  }

  const std::optional<Hold::Problem> unsound = WhyUnsound(rejections);
  std::optional<Hold::Problem> lack = too_few ? too_few : unsound;
  if (!lack && hold_.CountGathering() > hold_.CountSpare()) lack = WhyGathering();
  if (!too_few && allowance.limit_reached()) lack = allowance.limit_reached();
  if (!lack) return outcome_;
  if (hold_.MayPlace()) problem = lack;

  // Free room for a whole slot is not all that helps these.
  const bool any_change = unsound || !hold_.departing.empty() || hold_.may_have_strays ||
                          allowance.limit_reached() ||
                          (too_few && (hold_.terms.may_preempt || hold_.spec().lead_time));
  outcome_.wants = any_change ? Amounts() : cluster_.ledger.Measure(PodOfSize(hold_.spec().size));
  return outcome_;
}

// A successor's node is on its way already.
int64_t SlotAllocator::CountHelpedByNodes() const {
  if (!hold_.spec().placement.node_name.empty() || !hold_.MayPlace()) return 0;
  const int64_t unheld = std::ranges::count_if(hold_.UnspentSlots(), [&](const Hold::Slot& it) {
    return it.gathering ? !hold_.IsRipe(it) : !it.IsHeld() && hold_.IsIdle(it);
  });
  return hold_.remarks.headroom.to_ask_for + std::max<int64_t>(unheld - hold_.CountSpare(), 0);
}

void SlotAllocator::RegrowOn(NodeIndex node) {
  Allowance allowance = AllowanceNow();
  SlotMover(cluster_, profile_, hold_, planner_, outcome_, now_).Regrow(node, allowance);
}

void SlotAllocator::GiveUpUnsuitable() {
  for (const Hold::Slot* slot : ImpatientSlotsOf(cluster_, hold_)) {
    if (*slot->unsuitable_since + kPatienceWithANode <= now_) hold_.Drop(slot->id);
  }
}

// Those that are gathering go first, then the idle, each the newest before the others. A promised
// one is about to be spent. Under a cap, a Reservation gives way only to those ranked before it.
void SlotAllocator::DropSurplus() {
  const Terms& terms = hold_.terms;
  const std::optional<api::Resources> past_a_cap = HeldUpTo(cluster_, hold_);
  if (!past_a_cap && std::ssize(hold_.slots()) <= hold_.spec().count) return;
  api::Resources held = past_a_cap.value_or(api::Resources());
  std::vector<Hold::Slot> slots = hold_.UnspentSlots();
  std::ranges::sort(slots, std::greater(), [&](const Hold::Slot& slot) {
    return std::tuple(slot.gathering, hold_.IsIdle(slot), !slot.IsHeld(), slot.id);
  });
  for (const Hold::Slot& slot : slots) {
    const bool surplus = hold_.CountSpare() > std::ssize(hold_.departing) ||
                         terms.PassesACap(held, WithOnePod(slot.size));
    if (!surplus || !slot.pod_uid.empty()) continue;
    held = held.Without(WithOnePod(slot.size));
    hold_.Drop(slot.id);
  }
}

// A slot starts again if no pod is leaving its node, as after a restart before the eviction.
// One that waits for its node to open needs none to leave.
void SlotAllocator::RetryEviction() {
  if (!hold_.terms.may_preempt || now_ < hold_.next_eviction) return;
  for (const Hold::Slot& slot : hold_.UnspentSlots()) {
    const NodeIndex node = hold_.RoomOf(slot).node;
    if (!slot.gathering || hold_.IsRipe(slot) ||
        IsClosedTo(cluster_.nodes().At(node), hold_.spec().placement))
      continue;
    const auto pods = cluster_.ledger.PodsOn(node);
    if (std::ranges::any_of(pods, [](const Resident* it) { return it->pod->preempted; })) continue;
    const bool has_lesser_pods = std::ranges::any_of(
        pods, [&](const Resident* it) { return it->pod->spec->priority < hold_.terms.priority; });
    if (has_lesser_pods) hold_.Drop(slot.id);
  }
}

std::optional<Hold::Problem> SlotAllocator::Fill(Allowance& allowance) {
  const api::Reservation::Spec& spec = hold_.spec();
  const int64_t lacking = spec.count - std::ssize(hold_.slots());
  const int64_t allowed = allowance.Headroom().to_hold;

  Plan plan;
  if (allowed > 0 && hold_.terms.keeps_a_pods_room &&
      cluster_.nodes().Find(spec.placement.node_name)) {
    plan.sites.push_back({.node = spec.placement.node_name, .gathering = true});
  } else if (allowed > 0) {
    plan = planner_.Find(allowed, Planner::Means::kAll);
  }
  const bool enough = std::ssize(plan.sites) >= hold_.NeededAtOnce();
  if (enough) Carry(plan, cluster_, hold_, outcome_);

  const int64_t unplaced = allowed - (enough ? std::ssize(plan.sites) : 0);
  if (unplaced > 0) return Shortfall(unplaced, plan);
  if (allowed >= lacking) return std::nullopt;
  const Hold::Problem& limit = *allowance.limit_reached();
  return {{limit.reason, fmt::format("{} of {} slots are not held: {}", lacking - allowed,
                                     spec.count, limit.message)}};
}

Hold::Problem SlotAllocator::Shortfall(int64_t lacking, const Plan& plan) const {
  const api::Reservation::Spec& spec = hold_.spec();
  const std::string& pin = spec.placement.node_name;
  const std::string why =
      pin.empty() || cluster_.nodes().Find(pin) ? plan.rejections : "there is no node " + pin;
  if (hold_.slots().empty() && !plan.sites.empty()) {
    return {"BelowMinCount",
            fmt::format("only {} of the {} slots that it needs at once fit: {}", plan.sites.size(),
                        std::min(spec.min_count, spec.count), why)};
  }
  return {std::string(!pin.empty() && hold_.was_ever_placed() ? Hold::kWaitingForNode
                                                              : "Unschedulable"),
          fmt::format("{} of {} slots fit nowhere: {}", lacking, spec.count, why)};
}

Hold::Problem SlotAllocator::WhyGathering() const {
  const auto slots = hold_.slots() | std::views::values;
  const Hold::Slot& slot = *std::ranges::find_if(slots, &Hold::Slot::gathering);
  if (DyingPredecessorOf(cluster_, hold_) != nullptr) {
    return {"WaitingForPod", fmt::format("pod {} has yet to go", hold_.spec().replaces->name)};
  }
  const bool closed =
      IsClosedTo(cluster_.nodes().At(hold_.RoomOf(slot).node), hold_.spec().placement);
  return {std::string(closed ? Hold::kWaitingForNode : "Gathering"),
          fmt::format("{} of {} slots wait, the first for {} node {}", hold_.CountGathering(),
                      hold_.spec().count, closed ? "the opening of" : "pods to leave", slot.node)};
}

std::optional<Hold::Problem> SlotAllocator::WhyUnsound(const std::string& rejections) const {
  const api::Reservation::Spec& spec = hold_.spec();
  const std::vector<Hold::Slot> slots = hold_.UnspentSlots();
  const auto where = [&](auto is_so) {
    auto found = slots;
    std::erase_if(found, std::not_fn(is_so));
    return found;
  };

  if (const auto unsuitable = where([](const auto& it) { return it.unsuitable_since.has_value(); });
      !unsuitable.empty()) {
    const std::string keep =
        fmt::format("{} of {} slots keep their room on nodes that no longer suit, the first on {}",
                    unsuitable.size(), spec.count, unsuitable[0].node);
    if (!spec.placement.node_name.empty()) return {{std::string(Hold::kWaitingForNode), keep}};
    return {{"Unschedulable", rejections.empty()
                                  ? keep
                                  : fmt::format("{}, and fit nowhere else: {}", keep, rejections)}};
  }
  if (const auto undersized =
          where([](const auto& it) { return it.undersized && it.pod_uid.empty(); });
      !undersized.empty()) {
    return {
        {"Gathering",
         fmt::format("{} of {} slots have only part of their room, the first lacking {} on node {}",
                     undersized.size(), spec.count,
                     spec.size.Without(undersized[0].size).ToString(), undersized[0].node)}};
  }
  const auto stuck =
      where([&](const auto& it) { return it.size != spec.size && it.pod_uid.empty(); });
  if (stuck.empty()) return std::nullopt;
  return {{"GrowthDoesNotFit",
           fmt::format("no room for {} slot(s) to grow to {}; they keep what they hold",
                       stuck.size(), spec.size.ToString())}};
}

Allowance SlotAllocator::AllowanceNow() const {
  return {cluster_, hold_, QuotaUse(cluster_, hold_.meta().ns)};
}

}  // namespace berth::scheduler

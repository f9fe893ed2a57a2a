#include "scheduler/reservations/slot_allocator.h"

#include <algorithm>
#include <ranges>

#include "scheduler/reservations/slot_size.h"
#include "scheduler/reservations/slot_verification.h"

namespace berth::scheduler {
namespace {

// How long victims may take to show as terminating, and how often stubborn ones are looked at.
constexpr Duration kEvictionPatience = std::chrono::seconds(10);

}  // namespace

bool WantsRoom(const Hold& hold) {
  return std::ssize(hold.slots()) < hold.spec().count ||
         std::ranges::any_of(
             hold.slots() | std::views::values,
             [&](const Hold::Slot& it) {
               return !hold.IsSpent(it) && (it.gathering || it.size != hold.spec().size);
             });
}

SlotAllocator::Outcome SlotAllocator::Run() {
  DropSurplus();
  RetryEviction();
  hold_.remarks.problem.reset();
  if (!WantsRoom(hold_)) return outcome_;

  Allowance allowance = AllowanceNow();
  const std::optional<Hold::Problem> too_small = Grow(allowance);
  MoveGatherers();
  const std::optional<Hold::Problem> too_few = Fill(allowance);
  if (too_few) hold_.remarks.headroom = AllowanceNow().Headroom();
  if (hold_.spec().placement.node_name.empty()) {
    hold_.remarks.fit_nowhere = hold_.remarks.headroom.to_ask_for + hold_.CountGathering();
  }

  if (hold_.terms.may_preempt && hold_.CountGathering() > 0 && hold_.next_eviction <= now_) {
    hold_.next_eviction = now_ + kEvictionPatience;
  }

  std::optional<Hold::Problem>& problem = hold_.remarks.problem;
  problem = too_few ? too_few : too_small;
  if (!problem && hold_.CountGathering() > 0) problem = WhyGathering();
  if (!too_few && allowance.limit_reached()) problem = allowance.limit_reached();

  if (!problem) return outcome_;
  // Free room for a whole slot is not all that helps these.
  const bool any_change = too_small || allowance.limit_reached() ||
                          (too_few && (hold_.terms.may_preempt || hold_.spec().lead_time));
  outcome_.wants = any_change ? Amounts() : cluster_.ledger.Measure(PodOfSize(hold_.spec().size));
  return outcome_;
}

// Those that are gathering go first, then the idle, each the newest before the others. A promised
// one is about to be spent. Under a cap, a Reservation gives way only to those ranked before it.
void SlotAllocator::DropSurplus() {
  const Terms& terms = hold_.terms;
  if (terms.caps.empty() && std::ssize(hold_.slots()) <= hold_.spec().count) return;
  api::Resources held;
  if (!terms.caps.empty()) held = HeldIn(cluster_, hold_.meta().ns, &hold_);
  std::vector<Hold::Slot> slots = hold_.UnspentSlots();
  std::ranges::sort(slots, std::greater(), [&](const Hold::Slot& slot) {
    return std::tuple(slot.gathering, hold_.IsIdle(slot), slot.id);
  });
  for (const Hold::Slot& slot : slots) {
    const bool surplus = std::ssize(hold_.slots()) > hold_.spec().count ||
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
    if (!slot.gathering || IsClosedTo(cluster_.nodes().At(node), hold_.spec().placement)) continue;
    const auto pods = cluster_.ledger.PodsOn(node);
    if (std::ranges::any_of(pods, [](const Resident* it) { return it->pod->preempted; })) continue;
    const bool has_lesser_pods = std::ranges::any_of(
        pods, [&](const Resident* it) { return it->pod->spec.priority < hold_.terms.priority; });
    if (has_lesser_pods) hold_.Drop(slot.id);
  }
}

// Brings each slot to the spec's size: where it is, or else on another node if it is idle.
std::optional<Hold::Problem> SlotAllocator::Grow(Allowance& allowance) {
  const api::Resources& size = hold_.spec().size;
  size_t stuck = 0;
  bool may_move = true;  // Until one finds no node, as then none will.
  for (const Hold::Slot& slot : hold_.UnspentSlots()) {
    if (slot.size == size || !slot.pod_uid.empty() || !allowance.Take(size.Without(slot.size)))
      continue;
    if (slot.gathering || slot.size.Contains(size) ||
        (!IsBeingClearedForAnother(cluster_, slot.node, hold_) &&
         StandingOf(cluster_, profile_, hold_, slot, size) == Standing::kFits)) {
      hold_.Resize(slot.id);
      continue;
    }
    if (may_move && hold_.IsIdle(slot)) {
      const Plan plan = planner_.Find(1, Planner::Means::kFreeRoom);
      may_move = !plan.sites.empty();
      if (may_move) {
        hold_.Drop(slot.id);
        Carry(plan);
        continue;
      }
    }
    ++stuck;
  }
  if (stuck == 0) return std::nullopt;
  return {{"GrowthDoesNotFit",
           fmt::format("no room for {} slot(s) to grow to {}; they keep what they hold", stuck,
                       size.ToString())}};
}

void SlotAllocator::MoveGatherers() {
  const int64_t gathering = hold_.CountGathering();
  if (gathering == 0 || !hold_.spec().placement.node_name.empty()) return;
  // Packed slots can change their domain, but only all together.
  Plan plan;
  if (!hold_.spec().pack_by.empty() && gathering == std::ssize(hold_.slots())) {
    plan = planner_.Find(gathering, Planner::Means::kFreeRoomAfresh);
  }
  if (std::ssize(plan.sites) < gathering)
    plan = planner_.Find(gathering, Planner::Means::kFreeRoom);
  size_t to_drop = plan.sites.size();
  for (const Hold::Slot& slot : hold_.UnspentSlots()) {
    if (!slot.gathering || to_drop == 0) continue;
    hold_.Drop(slot.id);
    --to_drop;
  }
  Carry(plan);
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
  if (enough) Carry(plan);

  const int64_t unplaced = allowed - (enough ? std::ssize(plan.sites) : 0);
  if (unplaced > 0) return Shortfall(unplaced, plan);
  if (allowed >= lacking) return std::nullopt;
  const Hold::Problem& limit = *allowance.limit_reached();
  return {{limit.reason, fmt::format("{} of {} slots are not held: {}", lacking - allowed,
                                     spec.count, limit.message)}};
}

void SlotAllocator::Carry(const Plan& plan) {
  for (const Plan::Site& site : plan.sites) {
    if (site.displaces) {
      for (const auto& [other, key] : TenantsOf(cluster_, *cluster_.nodes().Find(site.node))) {
        const Hold::Slot& slot = *other->Find(key);
        // Of two that gather, the higher is served first anyway.
        if (!MayDisplace(hold_, *other, slot) || (site.gathering && slot.gathering)) continue;
        other->Drop(key.id);
        outcome_.displaced.insert(other);
      }
    }
    hold_.Place(site.node, site.gathering);
    if (site.gathering) outcome_.gathering_on.insert(site.node);
  }
  std::ranges::copy(plan.preemptions, std::back_inserter(outcome_.preemptions));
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

Allowance SlotAllocator::AllowanceNow() const {
  return {cluster_, hold_, QuotaUse(cluster_, hold_.meta().ns)};
}

}  // namespace berth::scheduler

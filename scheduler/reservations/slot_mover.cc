#include "scheduler/reservations/slot_mover.h"

#include <algorithm>
#include <ranges>

#include "api/autoscaling.h"
#include "scheduler/reservations/groups/hold_group.h"
#include "scheduler/reservations/slot_room.h"
#include "scheduler/reservations/slot_size.h"
#include "scheduler/reservations/slot_verification.h"

namespace berth::scheduler {
namespace {

using Means = Planner::Means;

constexpr Duration kPauseAfterAVainMove = std::chrono::seconds(10);
constexpr Duration kPauseBetweenRegatherings = std::chrono::minutes(1);

// Spares a probe for each slot at each change of a full cluster.
bool PlainlyLacksRoom(const Ledger& ledger, NodeIndex node, const api::Resources& more) {
  return std::ranges::any_of(more, [&](const auto& it) {
    const std::optional<ResourceId> id = ledger.resources().Find(it.first);
    return id && ledger.Allocatable(*id)[node] > 0 && ledger.Free(*id, node) < it.second;
  });
}

// That of a group's member is the whole group's.
bool MayChangeItsDomain(const Hold& hold) {
  return !hold.spec().pack_by.empty() && !hold.spec().group;
}

}  // namespace

void Carry(const Plan& plan, Cluster& cluster, Hold& hold, Allocation& allocation) {
  const bool is_forming = IsForming(cluster, hold);
  for (const Plan::Site& site : plan.sites) {
    if (site.displaces) {
      for (const auto& [other, key] : TenantsOf(cluster, *cluster.nodes().Find(site.node))) {
        const Hold::Slot& slot = *other->Find(key);
        // Of two that gather, the higher is served first anyway.
        if (!MayDisplace(hold, *other, slot) || (site.gathering && slot.gathering)) continue;
        other->Drop(key.id);
        allocation.to_review.insert(other);
      }
    }
    const int64_t id = hold.Place(site.node, site.gathering || is_forming);
    if (is_forming && !site.gathering) hold.Ripen(id);
    if (site.gathering) allocation.gathering_on.insert(site.node);
  }
  std::ranges::copy(plan.preemptions, std::back_inserter(allocation.preemptions));
}

std::string SlotMover::Mend(Allowance& allowance) {
  const api::Resources& size = hold_.spec().size;
  Ids growing;
  Ids unsuitable;
  for (const Hold::Slot& slot : hold_.UnspentSlots()) {
    if (!slot.pod_uid.empty()) continue;
    if (slot.size != size && !allowance.Take(size.Without(slot.size))) {
      hold_.Resize(slot.id, slot.size);  // It must not keep others from what it may not take.
      continue;
    }
    if (slot.size != size || slot.undersized) growing.insert(slot.id);
    if (slot.unsuitable_since) unsuitable.insert(slot.id);
  }

  // One that has moved may leave the room for the next to grow.
  std::string rejections;
  for (bool has_moved = true; has_moved;) {
    GrowInPlace(growing);
    growing.insert(unsuitable.begin(), unsuitable.end());
    has_moved = false;
    for (const bool in_trouble : {true, false}) {
      const Ids leaving = Movable(growing, in_trouble);
      if (leaving.empty() || has_moved) continue;
      const Plan plan = PlanMove(leaving, in_trouble ? Means::kAssuredRoom : Means::kFreeRoom);
      if (rejections.empty()) rejections = plan.rejections;
      has_moved = Move(leaving, plan) && plan.preemptions.empty();
    }
    std::erase_if(unsuitable, [&](int64_t id) { return !hold_.slots().contains(id); });
  }
  for (const int64_t id : growing) {
    if (const Hold::Slot* slot = api::Find(hold_.slots(), id)) GrowInPart(*slot);
  }
  return rejections;
}

void SlotMover::Regrow(NodeIndex node, Allowance& allowance) {
  Ids growing;
  for (const SlotKey* key : cluster_.ledger.SlotsOn(node)) {
    const Hold::Slot* slot = hold_.Find(*key);
    if (slot == nullptr || !slot->undersized || !slot->pod_uid.empty()) continue;
    if (allowance.Take(hold_.spec().size.Without(slot->size))) growing.insert(slot->id);
  }
  GrowInPlace(growing);
  for (const int64_t id : growing) GrowInPart(hold_.slots().at(id));
}

// Takes out of `growing` the slots that have their size, or have gone.
void SlotMover::GrowInPlace(Ids& growing) {
  const api::Resources& size = hold_.spec().size;
  std::erase_if(growing, [&](int64_t id) {
    const Hold::Slot* slot = api::Find(hold_.slots(), id);
    if (slot == nullptr) return true;
    const bool fits =
        slot->gathering || slot->size.Contains(size) ||
        (!PlainlyLacksRoom(cluster_.ledger, hold_.RoomOf(*slot).node, size.Without(slot->size)) &&
         !IsBeingClearedForAnother(cluster_, slot->node, hold_) &&
         HasRoomToBe(cluster_, profile_, hold_, *slot, size));
    if (fits) hold_.Resize(id, size);
    return fits;
  });
}

// A slot that its spec has outgrown keeps its size, unless its pods have outgrown it too. It takes
// nothing where it could never be whole.
void SlotMover::GrowInPart(const Hold::Slot& slot) {
  const api::Resources& size = hold_.spec().size;
  if (slot.size == size || !(slot.undersized || hold_.spec().like)) return;
  const NodeIndex node = hold_.RoomOf(slot).node;
  const bool has_something_to_take = std::ranges::any_of(
      size.Without(slot.size),
      [&](const auto& it) { return !PlainlyLacksRoom(cluster_.ledger, node, {{it.first, 1}}); });
  std::optional<api::Resources> part;
  if (has_something_to_take && IsLargeEnough(cluster_, node, size) &&
      !IsBeingClearedForAnother(cluster_, slot.node, hold_)) {
    part = PartThatFits(cluster_, profile_, hold_, slot, size);
  }
  // What it has, it keeps: whether it may is for the verification of its node to say.
  const api::Resources kept = size.Without(size.Without(slot.size));
  hold_.Resize(slot.id, Max(kept, part.value_or(kept)), /*undersized=*/true);
}

SlotMover::Ids SlotMover::Movable(const Ids& among, bool in_trouble) const {
  Ids movable;
  for (const int64_t id : among) {
    const Hold::Slot* slot = api::Find(hold_.slots(), id);
    if (slot == nullptr || slot->gathering || !hold_.IsIdle(*slot) || slot->IsHeld() == in_trouble)
      continue;
    if (in_trouble || slot->size != hold_.spec().size) movable.insert(id);
  }
  return now_ < hold_.next_move ? Ids() : movable;
}

Plan SlotMover::PlanMove(const Ids& leaving, Means means) {
  // Packed slots can change their domain, but only all together.
  if (MayChangeItsDomain(hold_) && leaving.size() == hold_.slots().size()) {
    Plan afresh = planner_.Find(std::ssize(leaving), Means::kFreeRoomAfresh, leaving);
    if (afresh.sites.size() == leaving.size()) return afresh;
  }
  Plan plan = planner_.Find(std::ssize(leaving), means, leaving);
  // To wait for a node that one of them is on is no better.
  std::erase_if(plan.sites, [&](const Plan::Site& site) {
    const api::Node* node = cluster_.nodes().At(*cluster_.nodes().Find(site.node));
    return IsClosedTo(node, hold_.spec().placement) && site.gathering &&
           std::ranges::any_of(leaving,
                               [&](int64_t id) { return hold_.slots().at(id).node == site.node; });
  });
  return plan;
}

// The new slots come first, since with `like` they change which of the old ones are of use.
bool SlotMover::Move(const Ids& leaving, const Plan& plan) {
  if (plan.sites.empty()) return false;
  const auto count_sound = [&] {
    return std::ranges::count_if(hold_.UnspentSlots(), [&](const Hold::Slot& it) {
      return (it.IsHeld() || hold_.IsRipe(it)) && it.size == hold_.spec().size;
    });
  };
  const int64_t sound_before = count_sound();
  Carry(plan, cluster_, hold_, allocation_);
  JudgeByRehearsal(cluster_, profile_, hold_, now_);

  std::vector<Hold::Slot> idle = hold_.UnspentSlots();
  std::erase_if(
      idle, [&](const Hold::Slot& it) { return !leaving.contains(it.id) && !it.unsuitable_since; });
  std::ranges::sort(idle, std::greater(), [&](const Hold::Slot& it) {
    return std::tuple(it.unsuitable_since.has_value(), it.undersized, it.id);
  });
  for (const Hold::Slot& slot : idle | std::views::take(plan.sites.size())) hold_.Drop(slot.id);
  hold_.needs_rehearsal = true;
  JudgeByRehearsal(cluster_, profile_, hold_, now_);

  const bool has_gained = count_sound() > sound_before;
  if (!has_gained && plan.in_free_room > 0) hold_.next_move = now_ + kPauseAfterAVainMove;
  return has_gained;
}

void SlotMover::MoveGatherers() {
  Ids gathering;
  for (const Hold::Slot& slot : hold_.slots() | std::views::values) {
    if (slot.gathering && !hold_.IsRipe(slot)) gathering.insert(slot.id);
  }
  if (gathering.empty() || !hold_.spec().placement.node_name.empty())
    return hold_.next_regathering.reset();
  if (now_ >= hold_.next_move && Move(gathering, PlanMove(gathering, Means::kFreeRoom))) return;
  if (!hold_.spec().lead_time || hold_.terms.may_preempt || hold_.next_regathering > now_) return;
  if (hold_.next_regathering) Regather();
  hold_.next_regathering = now_ + kPauseBetweenRegatherings;
}

// A slot that isn't known to get its room in time moves to a node that is closer, even without what
// it has gathered. So one that makes progress stays.
void SlotMover::Regather() {
  std::vector<std::pair<Prospect, int64_t>> doubtful;
  for (const Hold::Slot& slot : hold_.UnspentSlots()) {
    if (!slot.gathering || hold_.IsRipe(slot) || !hold_.IsIdle(slot)) continue;
    const Room& room = hold_.RoomOf(slot);
    const Prospect prospect = planner_.ProspectOn(room.node, &room);
    if (prospect.ending != Prospect::Ending::kInTime) doubtful.emplace_back(prospect, slot.id);
  }
  std::ranges::sort(doubtful, std::greater());
  for (const auto& [prospect, id] : doubtful) {
    const Plan plan = planner_.Find(1, Means::kAll, {id});
    if (plan.sites.empty() ||
        planner_.ProspectOn(*cluster_.nodes().Find(plan.sites[0].node)) >= prospect)
      return;
    hold_.Drop(id);
    Carry(plan, cluster_, hold_, allocation_);
  }
}

void SlotMover::Relieve(Allowance& allowance) {
  if (hold_.departing.empty()) return;
  const auto is_unready = [&](const Hold::Slot& it) {
    const ShieldPodSet& shield_pods = ShieldPodsOf(cluster_);
    return !it.IsHeld() || (shield_pods.enabled && !shield_pods.IsGuarded(hold_, it));
  };
  int64_t relieved = hold_.CountSpare() - std::ranges::count_if(hold_.UnspentSlots(), is_unready);
  for (; relieved > 0 && !hold_.departing.empty(); --relieved) {
    hold_.Drop(*hold_.departing.begin());
    hold_.needs_rehearsal = true;
  }

  const int64_t slots = std::ssize(hold_.slots());
  if (slots < hold_.spec().count) return;  // What it lacks comes first.
  const int64_t wanted = hold_.spec().count + std::ssize(hold_.departing) - slots;
  if (wanted <= 0) return;
  const Plan plan = planner_.Find(wanted, Means::kComingRoom, hold_.departing);
  const bool share_a_node = hold_.spec().pack_by == api::kHostnameLabel;
  if (share_a_node && std::ssize(plan.sites) < wanted) return;
  Carry(plan, cluster_, hold_, allocation_);

  // A successor that the limits don't allow beside its slot takes over at once.
  for (int64_t count = slots; count < slots + std::ssize(plan.sites); ++count) {
    if (count >= api::Reservation::kMaxCount || !allowance.Take(WithOnePod(hold_.spec().size)))
      hold_.Drop(*hold_.departing.begin());
  }
}

bool SlotMover::Repack(int64_t count) {
  if (!MayChangeItsDomain(hold_) || hold_.slots().empty() || !hold_.IsWhollyIdle() ||
      now_ < hold_.next_move)
    return false;
  const auto ids = hold_.slots() | std::views::keys;
  const Ids all(ids.begin(), ids.end());
  const Plan plan = planner_.Find(count, Means::kFreeRoomAfresh, all);
  if (std::ssize(plan.sites) < count) return false;
  for (const int64_t id : all) hold_.Drop(id);
  Carry(plan, cluster_, hold_, allocation_);
  JudgeByRehearsal(cluster_, profile_, hold_, now_);
  if (hold_.CountHeld() < count) hold_.next_move = now_ + kPauseAfterAVainMove;
  return true;
}

}  // namespace berth::scheduler

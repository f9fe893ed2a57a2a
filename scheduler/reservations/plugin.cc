#include <algorithm>
#include <ranges>

#include "api/codec/limit_range.h"
#include "api/codec/reservation.h"
#include "api/codec/runtime_class.h"
#include "api/codec/storage.h"
#include "api/codec/workload.h"
#include "scheduler/framework/registry.h"
#include "scheduler/framework/watch.h"
#include "scheduler/plugins/victims.h"
#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/reservations.h"
#include "scheduler/reservations/slot_room.h"
#include "scheduler/reservations/state.h"

namespace berth::scheduler {
namespace {

// The sum over resources of `part` in thousandths of `whole`.
int64_t Thousandths(const Amounts& part, const Amounts& whole) {
  int64_t sum = 0;
  for (const auto [id, amount] : part) sum += resource::IsSized(id) ? amount * 1000 / whole[id] : 0;
  return sum;
}

// A pod that requests nothing wastes all of any slot, so for it the smallest is best.
int64_t WasteOf(const Cycle& cycle, const Amounts& idle) {
  if (!cycle.pod().spec->requests.empty()) return Thousandths(idle.Without(cycle.amounts()), idle);
  int64_t sum = 0;
  for (const auto [id, amount] : idle) sum += resource::IsSized(id) ? amount : 0;
  return sum;
}

bool IsWhole(const Hold& hold, const Hold::Slot& slot) {
  return !hold.IsSpent(slot) && !slot.gathering && !hold.IsProvisional() && !hold.HasEnded() &&
         !hold.awaiting_peers.contains(slot.id);
}

bool IsOpenTo(const Cycle& cycle, const Hold& hold, const Hold::Slot& slot) {
  if (!IsWhole(hold, slot)) return false;
  if (!hold.IsPool()) return slot.pod_uid.empty() || slot.pod_uid == cycle.pod().meta.uid;
  return !IsFull(cycle.ledger(), hold.KeyOf(slot), hold.RoomOf(slot).held, cycle.amounts());
}

bool MayPreemptIn(const Cycle& cycle, const Hold& hold, const Hold::Slot& slot) {
  const api::Pod::Spec& pod = *cycle.pod().spec;
  return hold.IsPool() && pod.may_preempt && IsWhole(hold, slot) && !hold.IsLauncher(cycle.pod()) &&
         std::ranges::any_of(hold.RoomOf(slot).pods, [&](const Resident* other) {
           return other->pod->spec->priority < pod.priority;
         });
}

// The members of a group share their owners, and may differ only in the nodes that they can use.
bool IsPlacedLike(const Hold& hold, const api::Pod& pod) {
  const api::Placement& slots = hold.spec().placement;
  const api::Placement& own = pod.spec->placement;
  return slots.node_selector == own.node_selector &&
         slots.node_affinity.required == own.node_affinity.required;
}

// Owners take the slots in the order that a Rehearsal has shown to work.
std::pair<int, int64_t> TurnOf(const Hold& hold, const Hold::Slot& slot, const api::Pod& pod) {
  enum : int { kItsOwn, kAnybodys, kAnothers, kUnsuitable };
  const std::string* meant_for = api::Find(hold.meant_for, slot.id);
  int claim = meant_for == nullptr ? kAnybodys : *meant_for == pod.meta.name ? kItsOwn : kAnothers;
  if (hold.spec().group && !IsPlacedLike(hold, pod)) claim = kAnothers;
  if (slot.unsuitable_since && !hold.spec().like) claim = kUnsuitable;
  return {claim, hold.spec().like ? slot.id : 0};
}

bool WouldRecall(const Cycle& cycle, const Hold& hold, NodeIndex node) {
  return hold.spec().lend && CalendarOf(cycle.cluster()).PageOf(node).HasBorrowers() &&
         !cycle.ledger().IsVacant(node, cycle.amounts());
}

UsableSlots::Free Offer(const Cycle& cycle, const Hold& hold, const Hold::Slot& slot) {
  const Room& room = hold.RoomOf(slot);
  const Amounts idle = room.Idle();
  const Amounts extra = CalendarOf(cycle.cluster()).ExtraForOwnersOn(room.node, hold);
  Amounts top_up = cycle.amounts().Without(idle);
  UsableSlots::Free offer{hold.KeyOf(slot),
                          {.is_last_resort = hold.IsLauncher(cycle.pod()),
                           .lacks_room = !cycle.ledger().HasRoom(room.node, top_up.Without(extra)),
                           .evicts = WouldRecall(cycle, hold, room.node),
                           .promised_to_none = slot.pod_uid.empty(),
                           .top_up = Thousandths(top_up, cycle.amounts()),
                           .waste = WasteOf(cycle, idle),
                           .turn = TurnOf(hold, slot, cycle.pod())}};
  offer.extra = {room.node, extra};
  if (!offer.fit.lacks_room || offer.fit.is_last_resort) return offer;

  // A hold never keeps out its own owners: one that has outgrown its slot tops up from the others.
  for (const Hold::Slot* lender : LendersBeside(cycle.ledger(), hold, room.node, slot.id)) {
    const Room& its = hold.RoomOf(*lender);
    Amounts kept;
    for (const auto [id, amount] : its.held) {
      if (id <= resource::kPods) kept.Add(id, amount);
    }
    top_up = top_up.Without(its.Idle().Without(kept));
    offer.lenders.emplace_back(hold.KeyOf(*lender), std::move(kept));
  }
  offer.fit.borrows = true;
  offer.fit.lacks_room = !cycle.ledger().HasRoom(room.node, top_up.Without(extra));
  return offer;
}

// Whether nothing but their size sets its unused slots apart from those of another such hold.
bool HasPlainSlots(const Hold& hold) {
  const api::Reservation::Spec& spec = hold.spec();
  return !spec.like && !spec.group && !spec.lend && !spec.replaces && !hold.ends_at() &&
         !hold.HasInherited();
}

// In the CycleState, by node: what the last plain and unused slot there holds that the pod could
// simply take. No other of that size can be better.
struct PlainSlotsOffered {
  std::vector<const Amounts*> by_node;
};

// Offers the first slot alone where that stands for all, and then returns whether the pod could
// simply take it. Slots may still differ in their pods' priorities, and in whom they are kept for.
bool OfferSlotsOfAClass(const Cycle& cycle, const Hold& hold, const SlotClasses::Class& alike,
                        const std::set<int64_t>& ids, UsableSlots& slots) {
  const bool may_preempt = hold.IsPool() && !alike.claimed.empty() &&
                           cycle.ledger().pods().HasPriorityBelow(cycle.pod().spec->priority);
  const bool may_differ = may_preempt || alike.is_promised || !hold.meant_for.empty();
  for (const int64_t id : ids) {
    const Hold::Slot& slot = hold.slots().at(id);
    if (!hold.HasRoom(slot) || !IsWhole(hold, slot)) continue;
    const Amounts& held = hold.RoomOf(slot).held;  // A WhatIf may suppose it less.
    const bool stands_for_all = !may_differ && !slot.unsuitable_since && held == alike.held;
    if (MayPreemptIn(cycle, hold, slot))
      slots.contested[alike.node].emplace_back(hold.KeyOf(slot), held);

    bool is_simple = false;
    if (IsOpenTo(cycle, hold, slot)) {
      UsableSlots::Free offer = Offer(cycle, hold, slot);
      is_simple = !offer.fit.lacks_room && !offer.fit.borrows;
      const auto [best, is_first] = slots.free.try_emplace(alike.node);
      if (is_first || offer.fit < best->second.fit) best->second = std::move(offer);
    }
    if (stands_for_all) return is_simple;
  }
  return false;
}

void OfferSlots(Cycle& cycle, const Hold& hold, UsableSlots& slots) {
  std::vector<const Amounts*>& offered = cycle.state.Get<PlainSlotsOffered>().by_node;
  offered.resize(cycle.nodes().rows());
  const bool are_plain = HasPlainSlots(hold);
  for (const auto& [alike, ids] : hold.SlotsByClass()) {
    // Our own promises are to pods that are being bound.
    if (alike.is_promised && !hold.HasInherited()) continue;
    const bool is_plain = are_plain && alike.claimed.empty();
    if (is_plain && offered[alike.node] != nullptr && *offered[alike.node] == alike.held) continue;
    if (OfferSlotsOfAClass(cycle, hold, alike, ids, slots) && is_plain)
      offered[alike.node] = &alike.held;
  }
}

// Whether the slots that the pods in this one top up from have given up that room, for good.
bool AreLoansSettled(const Ledger& ledger, const Hold& hold, const Hold::Slot& slot) {
  const Room& room = hold.RoomOf(slot);
  const Amounts excess = room.claimed.Without(room.held);
  const auto has_lent = [&](const Hold::Slot& other) {
    const Amounts idle = hold.RoomOf(other).Idle();
    const auto is_owed = [&](Amounts::Entry it) {
      return it.id > resource::kPods && idle[it.id] > 0 && ledger.Free(it.id, room.node) < 0;
    };
    return std::ranges::none_of(excess, is_owed) && (!other.undersized || hold.IsStored(other));
  };
  return excess.empty() || std::ranges::all_of(ledger.SlotsOn(room.node), [&](const SlotKey* key) {
           const Hold::Slot* other = hold.Find(*key);
           return other == nullptr || !other->pod_uid.empty() || has_lent(*other);
         });
}

bool IsAboutToOpen(const Cycle& cycle, const Hold& hold) {
  const auto& predecessor = hold.spec().replaces;
  if (!predecessor || hold.slots().empty()) return false;
  const Resident* dying = cycle.ledger().FindPod(predecessor->uid);
  return dying != nullptr ? !IsStuckTerminating(*dying->pod, cycle.attempt().started)
                          : hold.IsProvisional();
}

bool NamesAController(const Hold& hold) {
  return !hold.HasEnded() && std::ranges::any_of(hold.spec().owners, [](const auto& owner) {
    return std::holds_alternative<api::Reservation::Controller>(owner);
  });
}

// Whether a hold may turn out to be the pod's, once its ReplicaSet or Job has reached us.
bool MayOwnMoreSoon(const Cycle& cycle, const ControllerChain& chain) {
  if (!chain.incomplete || cycle.attempt().number > 2) return false;
  return std::ranges::any_of(HoldsIn(cycle.cluster(), chain.pod.ns), [&](const Hold& hold) {
    return NamesAController(hold) && !hold.IsOwner(chain);
  });
}

bool WouldSpend(const Hold& hold, const Assignment& assignment) {
  return !hold.IsPool() && !hold.IsLauncher(*assignment.pod);
}

auto* HoldOf(auto& cluster, const Assignment& assignment) {
  const std::optional<SlotKey>& slot = assignment.slot;
  auto* hold = slot ? FindHold(cluster, slot->ns, slot->holder_uid) : nullptr;
  return hold != nullptr && hold->Find(*slot) != nullptr ? hold : nullptr;
}

// Room that a slot keeps is out of reach until there is a lesser pod to evict beside it: then a
// Pool may yield, and a gathering slot give way.
bool OpensASlotToPreemption(const Cycle& cycle, const Change& change) {
  const api::Pod& pod = cycle.pod();
  const auto is_lesser = [&](const api::Pod& it) { return it.spec->priority < pod.spec->priority; };
  const bool may_matter = change.kind == Change::Kind::kSlotOpened ||
                          (change.kind == Change::Kind::kPodPlaced && is_lesser(*change.pod));
  if (!may_matter || !pod.spec->may_preempt) return false;
  const auto has_lesser = [&](const auto& pods) {
    return std::ranges::any_of(pods, [&](const Resident* it) { return is_lesser(*it->pod); });
  };
  return std::ranges::any_of(cycle.ledger().SlotsOn(change.node), [&](const SlotKey* key) {
    const Room& room = *cycle.ledger().FindRoom(*key);
    if (!room.goal.empty()) {
      return pod.spec->priority > room.priority && has_lesser(cycle.ledger().PodsOn(change.node));
    }
    const Hold* hold = FindHold(cycle.cluster(), key->ns, key->holder_uid);
    return hold != nullptr && has_lesser(room.pods) && YieldsTo(cycle.cluster(), *hold, pod);
  });
}

// In the CycleState: one that the pod owns, but is too late for.
struct ClosingHold {
  std::string name;
};

class Reservation : public Plugin {
 public:
  Status PreFilter(Cycle& cycle) const override {
    const api::ObjectMeta& pod = cycle.pod().meta;
    const Result<api::ClaimPolicy> policy = api::ClaimPolicyOf(pod.annotations);
    if (!policy) {
      return Status::Reject(
          fmt::format("annotation {}: {}", api::kClaimPolicyKey, policy.error().message));
    }
    auto& slots = cycle.state.Get<UsableSlots>();
    slots.is_usable_by = [&cluster = cycle.cluster()](const SlotKey& slot, const api::Pod& other) {
      return FindHold(cluster, slot.ns, slot.holder_uid)
          ->IsOwner(ControllerChain(other.meta, cluster.catalog));
    };
    slots.yields = [&cycle](const SlotKey& slot) {
      const Hold* hold = FindHold(cycle.cluster(), slot.ns, slot.holder_uid);
      const bool is_for_a_slot = cycle.pod().meta.uid.empty();  // It displaces only idle ones.
      return hold != nullptr && !is_for_a_slot && YieldsTo(cycle.cluster(), *hold, cycle.pod()) &&
             !hold->HasASuccessorBooked(slot.node);
    };
    slots.are_required = *policy == api::ClaimPolicy::kRequire;

    if (*policy != api::ClaimPolicy::kNever) {
      const ControllerChain chain(pod, cycle.catalog());
      if (MayOwnMoreSoon(cycle, chain)) {
        return Status::Wait({}, "waiting to see the pod's " + pod.controller->kind);
      }
      for (const Hold* hold : HoldsOwnedBy(cycle.cluster(), chain)) {
        if (hold->IsClosingFor(cycle.pod(), cycle.attempt().started)) {
          if (!hold->HasEnded()) cycle.state.Get<ClosingHold>().name = hold->meta().name;
          continue;
        }
        OfferSlots(cycle, *hold, slots);
        slots.is_one_coming |= IsAboutToOpen(cycle, *hold);
      }
    }
    if (slots.are_required && slots.free.empty() && slots.contested.empty()) {
      return Status::Reject(
          "the pod has berth.dev/claim: Require, and no Reservation has a free slot for it");
    }
    return Status::SkipUnless(!slots.free.empty() || slots.are_required);
  }

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    if (!cycle.wants_slot()) return;
    enum : uint8_t { kNoSlot, kFullSlot, kFreeSlot };
    std::vector<uint8_t> has(cycle.nodes().rows(), kNoSlot);
    for (const auto& [node, slots] : cycle.slots().contested) {
      // While preemption asks, some of their pods are left out.
      const bool are_full = std::ranges::all_of(slots, [&](const UsableSlots::Contested& it) {
        return IsFull(cycle.ledger(), it.slot, it.held, cycle.amounts());
      });
      has[node] = are_full ? kFullSlot : kFreeSlot;
    }
    for (const NodeIndex node : cycle.slots().free | std::views::keys) has[node] = kFreeSlot;
    constexpr std::string_view kReason = "node(s) had no free slot for the pod";
    feasible_nodes.Reject(kReason, Cure::kNone,
                          [&](NodeIndex node) { return has[node] == kNoSlot; });
    feasible_nodes.Reject(kReason, Cure::kEviction,
                          [&](NodeIndex node) { return has[node] == kFullSlot; });
  }

  std::string PostFilter(Cycle& cycle, const FeasibleNodes& /*feasible_nodes*/) const override {
    if (const auto* closing = cycle.state.Find<ClosingHold>())
      return fmt::format("Reservation {} ends too soon for the pod's termination grace period.",
                         closing->name);
    if (cycle.slots().free.empty() || cycle.slots().are_required) return {};
    return fmt::format("The pod owns free slots on {} node(s), but fits none of them.",
                       cycle.slots().free.size());
  }

  void Reserve(Cluster& cluster, Assignment& assignment) const override {
    Hold* hold = HoldOf(cluster, assignment);
    if (hold == nullptr) return;
    if (WouldSpend(*hold, assignment)) hold->Promise(assignment.slot->id, assignment.pod->meta);
    const api::Claim claim{hold->meta().name, hold->meta().uid, assignment.slot->id};
    assignment.annotations[std::string(api::kClaimedKey)] = claim.ToString();
  }

  void Unreserve(Cluster& cluster, const Assignment& assignment) const override {
    Hold* hold = HoldOf(cluster, assignment);
    if (hold == nullptr) return;
    const Hold::Slot& slot = *hold->Find(*assignment.slot);
    if (hold->IsSpent(slot) || hold->IsInherited(slot)) return;
    if (slot.pod_uid == assignment.pod->meta.uid) hold->Reopen(slot.id);
  }

  // The Binding waits until no later leader could give the slot to another pod.
  Status PreBind(const Cluster& cluster, const Assignment& assignment) const override {
    if (!assignment.slot) return Status::Pass();
    const Hold* hold = HoldOf(cluster, assignment);
    const Hold::Slot* slot = hold != nullptr ? hold->Find(*assignment.slot) : nullptr;
    if (slot == nullptr || hold->HasEnded() ||
        (WouldSpend(*hold, assignment) && slot->pod_uid != assignment.pod->meta.uid)) {
      return Status::Reject("the slot that the pod was to take is gone");
    }
    if (!hold->IsOwner(
            ControllerChain(cluster.roster.Latest(assignment.pod->meta).meta, cluster.catalog))) {
      return Status::Reject("the pod is no longer an owner of Reservation " + hold->meta().Key());
    }
    if (hold->IsStored(*slot) && AreLoansSettled(cluster.ledger, *hold, *slot))
      return Status::Pass();
    return Status::Wait(std::chrono::seconds(60),
                        "the claim could not be stored in Reservation " + hold->meta().Key());
  }

  bool Heeds(const Cluster& cluster, const Change& change) const override {
    return change.kind != Change::Kind::kLookupChanged &&
           !cluster.ledger.SlotsOn(change.node).empty();
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    if (OpensASlotToPreemption(cycle, change)) return true;
    if (!change.MayMakeRoom() && change.kind != Change::Kind::kSlotOpened) return false;
    const api::ObjectMeta& pod = cycle.pod().meta;
    return std::ranges::any_of(cycle.ledger().SlotsOn(change.node), [&](const SlotKey* key) {
      const Hold* hold =
          key->ns == pod.ns ? FindHold(cycle.cluster(), key->ns, key->holder_uid) : nullptr;
      const Hold::Slot* slot = hold != nullptr ? hold->Find(*key) : nullptr;
      return slot != nullptr && hold->IsOwner(ControllerChain(pod, cycle.catalog())) &&
             (IsOpenTo(cycle, *hold, *slot) || MayPreemptIn(cycle, *hold, *slot));
    });
  }
};

}  // namespace

Registry ReservationPlugins() {
  return {{.name = "Reservation",
           .doc = "Gives an owner the slot that suits it best, before any other room. Without it, "
                  "holds still keep their room, but the profile's pods can't claim it.",
           .points = {Point::kPreFilter, Point::kFilter, Point::kPostFilter, Point::kReserve,
                      Point::kPreBind},
           .indivisible = true,
           .make = Make<Reservation>,
           .watches =
               WatchesOf<api::ReservationPolicy, api::PersistentVolumeClaim, api::PersistentVolume,
                         api::StorageClass, api::CronJob, api::PodTemplate, api::DaemonSet,
                         codec::LimitRange, codec::RuntimeClass>(),
           .component = MakeComponent<Reservations>}};
}

}  // namespace berth::scheduler

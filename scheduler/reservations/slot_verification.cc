#include "scheduler/reservations/slot_verification.h"

#include <algorithm>
#include <ranges>

#include "api/autoscaling.h"
#include "scheduler/reservations/groups/hold_group.h"
#include "scheduler/reservations/peers.h"
#include "scheduler/reservations/probe.h"
#include "scheduler/reservations/slot_room.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

// A scheduler may evict first, and name the pod that it did that for afterwards.
constexpr Duration kLongestPreemption = std::chrono::minutes(1);

void NoteIntrusion(Hold& hold, const Hold::Slot& slot) {
  hold.remarks.intrusion =
      fmt::format("other pods took the room of slot {} on node {}", slot.id, slot.node);
}

// While its shield is there, a slot puts up with the taint of a node that is being replaced. The
// autoscaler is starting another node for that shield.
bool IsDeparting(const Cluster& cluster, const Hold& hold, const Hold::Slot& slot) {
  const api::Placement& placement = hold.spec().placement;
  const ShieldPodSet& shield_pods = ShieldPodsOf(cluster);
  const auto is_of_disruption = [&](const api::Taint& it) {
    return it.key == api::kDisruptedTaint && !placement.Tolerates(it);
  };
  return std::ranges::any_of(cluster.nodes().At(hold.RoomOf(slot).node)->taints,
                             is_of_disruption) &&
         placement.node_name.empty() && slot.IsHeld() && hold.IsIdle(slot) &&
         (shield_pods.are_assumed || shield_pods.HasStandingShield(hold, slot));
}

// By the hold's placement. What depends on other pods is left to a Rehearsal. A slot with pods in
// it stays with them, whatever happens to the node's labels and taints.
bool SuitsItsPlacement(Cluster& cluster, const Profile& profile, const Hold& hold,
                       const Hold::Slot& slot) {
  if (!hold.RoomOf(slot).pods.empty()) return true;
  Probe probe(cluster, ProfileFor(hold, profile), {}, PlacementOf(hold), kAboveShields);
  probe.NeedNoPodPlace();
  return probe.Fits(hold.RoomOf(slot).node);
}

// Both questions at the cost of one, since a slot is verified at every change to its node's pods.
bool IsSound(Cluster& cluster, const Profile& profile, const Hold& hold, const Hold::Slot& slot) {
  const Room& room = hold.RoomOf(slot);
  if (!room.pods.empty()) return HasRoomToBe(cluster, profile, hold, slot, slot.size);
  const NodeIndex node = room.node;
  WhatIf what_if(cluster.ledger);
  what_if.Release(hold.KeyOf(slot));
  api::Placement placement = PlacementOf(hold);
  if (hold.departing.contains(slot.id)) placement.tolerations.push_back({api::kDisruptedTaint});
  return Probe(cluster, ProfileFor(hold, profile), slot.size, std::move(placement), kAboveShields)
      .Fits(node);
}

// Whether only pods that the kubelet has yet to admit crowd the slot. They came past every
// scheduler, and the slot's shield will keep them out.
bool IsDefendedByItsShield(Cluster& cluster, const Profile& profile, const Hold& hold,
                           const Hold::Slot& slot) {
  if (!ShieldPodsOf(cluster).HasStandingShield(hold, slot)) return false;
  std::vector<Resident> newcomers;
  for (const Resident* it : cluster.ledger.PodsOn(hold.RoomOf(slot).node)) {
    if (!it->pod->node_name.empty() && !it->pod->started && !it->slot) newcomers.push_back(*it);
  }
  WhatIf what_if(cluster.ledger);
  for (const Resident& it : newcomers) what_if.Remove(it);
  return HasRoomToBe(cluster, profile, hold, slot, slot.size);
}

// The pod that one of the slot's pods was evicted for, if the slot yields to it.
const api::Pod* PreemptorToYieldTo(const Cluster& cluster, const Hold& hold, const Hold::Slot& slot,
                                   Time now) {
  const Time* preempted = api::Find(hold.preempted_at, slot.id);
  if (preempted == nullptr || now > *preempted + kLongestPreemption) return nullptr;
  for (const Nomination* it : cluster.nominations.On(slot.node)) {
    if (it->IsByPreemption() && YieldsTo(cluster, hold, *it->pod)) return it->pod.get();
  }
  return nullptr;
}

// Returns whether it has kept anything. The hold's remarks say who took the rest, if anybody did.
bool KeepWhatFits(Cluster& cluster, const Profile& profile, Hold& hold, const Hold::Slot& slot) {
  if (HasRoomToBe(cluster, profile, hold, slot, slot.size) ||
      IsDefendedByItsShield(cluster, profile, hold, slot)) {
    return true;
  }
  // A node has no devices for a moment whenever their plugin restarts.
  const bool has_node_shrunk = !IsLargeEnough(cluster, hold.RoomOf(slot).node, slot.size);
  if (!has_node_shrunk) NoteIntrusion(hold, slot);
  const std::optional<api::Resources> part = PartThatFits(cluster, profile, hold, slot, slot.size);
  if (!part || (part->empty() && !has_node_shrunk) || hold.spec().replaces) return false;
  hold.Resize(slot.id, *part, /*undersized=*/true);
  return true;
}

bool MayStay(Cluster& cluster, const Profile& profile, Hold& hold, const Hold::Slot& slot,
             Time now) {
  hold.departing.erase(slot.id);
  // A Binding for it may be on its way, and a new slot would serve a second pod.
  if (hold.IsSpent(slot) || !slot.pod_uid.empty()) return true;
  if (!cluster.nodes().Find(slot.node)) return false;
  if (const api::Pod* pod = PreemptorToYieldTo(cluster, hold, slot, now)) {
    hold.remarks.intrusion =
        fmt::format("slot {} on node {} gave way to a pod of priority {}, above its own {}",
                    slot.id, slot.node, pod->spec->priority, hold.terms.priority);
    return false;
  }
  if (hold.IsAtAPeer(slot.node))
    return !hold.IsIdle(slot) || PeerStillSuits(cluster, hold, hold.RoomOf(slot).node);
  if (IsDeparting(cluster, hold, slot)) hold.departing.insert(slot.id);
  const bool is_sound = IsSound(cluster, profile, hold, slot);
  if (!is_sound) hold.departing.erase(slot.id);
  const bool suits = is_sound || SuitsItsPlacement(cluster, profile, hold, slot);
  if (!suits && hold.spec().replaces) return false;  // It will gather there again.
  if (suits && slot.unsuitable_since && hold.spec().like && hold.MayPlace() && hold.IsIdle(slot)) {
    hold.needs_rehearsal = true;
  } else {
    hold.SetSuitable(slot.id, suits, now);
  }
  return is_sound || KeepWhatFits(cluster, profile, hold, slot);
}

// To be asked while no slot on the node has gathered anything.
bool MayGoOnGathering(Cluster& cluster, const Profile& profile, const Hold& hold,
                      const Hold::Slot& slot) {
  const std::optional<NodeIndex> node = cluster.nodes().Find(slot.node);
  if (!node || hold.terms.keeps_a_pods_room) return node.has_value();
  Probe once_open(cluster, ProfileFor(hold, profile), slot.size,
                  AwaitingNodes(cluster, PlacementOf(hold)), kAboveShields);
  if (once_open.Fits(*node)) return true;
  return (hold.spec().lead_time || hold.terms.may_preempt) &&
         StandingOf(cluster, profile, hold, slot) != Standing::kBarred;
}

// Returns whether the slot now has all its room.
bool GatherFreeRoom(Cluster& cluster, const Profile& profile, Hold& hold, const Hold::Slot& slot) {
  // Its room is counted as that pod's.
  if (DyingPredecessorOf(cluster, hold) != nullptr) return false;
  const Standing standing = StandingOf(cluster, profile, hold, slot);
  if (standing == Standing::kFits) {
    IsForming(cluster, hold) ? hold.Ripen(slot.id) : hold.Complete(slot.id);
    return true;
  }
  if (standing == Standing::kCrowded && hold.spec().replaces) NoteIntrusion(hold, slot);
  const Room& room = hold.RoomOf(slot);
  Amounts so_far;
  for (const auto [id, amount] : room.goal) {
    if (!resource::IsAllocatable(id)) continue;
    // A Pool slot that was crowded out may be back beside its pods.
    const int64_t free = std::max<int64_t>(SpareOn(cluster, room.node, id), 0);
    so_far.Add(id, std::min(room.claimed[id] + free, amount));
  }
  hold.Gather(slot.id, so_far);
  return false;
}

// Has the slot gather what the pods that outrank it leave.
void GatherInTurn(Cluster& cluster, const Profile& profile, Precedence& precedence, Hold& hold,
                  const Hold::Slot& slot, Time now) {
  const NodeIndex node = hold.RoomOf(slot).node;
  precedence.GiveTurns(hold, profile, now, node);
  WhatIf ahead(cluster.ledger);
  bool leaves_room = false;
  for (const Nomination* it : cluster.nominations.On(slot.node)) {
    const bool is_outranked = HoldRank::Of(hold).IsOutrankedBy(*it->pod);
    if (is_outranked && !GoesBeforeAnySlot(*it)) ahead.Add({.pod = it->pod, .node = node});
    leaves_room |= is_outranked || GoesBeforeAnySlot(*it);
  }
  const bool is_whole = GatherFreeRoom(cluster, profile, hold, slot);
  const bool has_changed = leaves_room && !is_whole ? hold.giving_way.insert(slot.id).second
                                                    : hold.giving_way.erase(slot.id) != 0;
  if (has_changed) cluster.changes.push_back({Change::Kind::kRoomFreed, node});
}

Amounts IdleOn(const Ledger& ledger, NodeIndex node) {
  Amounts idle;
  for (const SlotKey* slot : ledger.SlotsOn(node)) idle.Add(ledger.FindRoom(*slot)->Idle());
  return idle;
}

}  // namespace

std::vector<std::pair<Hold*, SlotKey>> TenantsOf(Cluster& cluster, NodeIndex node) {
  std::vector<std::pair<Hold*, SlotKey>> tenants;
  for (const SlotKey* key : cluster.ledger.SlotsOn(node)) {
    Hold* hold = FindHold(cluster, key->ns, key->holder_uid);
    if (hold != nullptr && hold->Find(*key) != nullptr) tenants.emplace_back(hold, *key);
  }
  std::ranges::sort(
      tenants, {}, [](const auto& it) { return std::pair(HoldRank::Of(*it.first), it.second.id); });
  return tenants;
}

Standing StandingOf(Cluster& cluster, const Profile& profile, const Hold& hold,
                    const Hold::Slot& slot) {
  const std::optional<NodeIndex> node = cluster.nodes().Find(slot.node);
  if (!node || !SuitsItsPlacement(cluster, profile, hold, slot)) return Standing::kBarred;
  if (HasRoomToBe(cluster, profile, hold, slot, slot.size)) return Standing::kFits;
  return IsLargeEnough(cluster, *node, slot.size) ? Standing::kCrowded : Standing::kBarred;
}

std::vector<Hold*> VerifySlotsOn(Cluster& cluster, const Profile& profile, Precedence& precedence,
                                 NodeIndex node, Time now) {
  const Amounts idle_before = IdleOn(cluster.ledger, node);
  auto whole = TenantsOf(cluster, node);
  auto gathering = whole;
  const auto is_gathering = [](const auto& it) { return it.first->Find(it.second)->gathering; };
  std::erase_if(whole, is_gathering);
  std::erase_if(gathering, std::not_fn(is_gathering));
  std::set<SlotKey> were_ripe;
  for (const auto& [hold, key] : gathering) {
    if (hold->IsRipe(*hold->Find(key))) were_ripe.insert(key);
    hold->Gather(key.id, {});
  }
  DaemonsOf(cluster).NominateOn(cluster, profile, node);

  std::vector<Hold*> changed;
  for (size_t i = 0; i < whole.size(); ++i) {
    Hold* hold = whole[i].first;
    const bool is_its_first = i == 0 || whole[i - 1].first != hold;
    if (is_its_first &&
        LendToOwnPods(cluster.ledger, *hold, node, CalendarOf(cluster).ShortfallOn(node, now)))
      changed.push_back(hold);
  }
  for (const auto& [hold, key] : whole | std::views::reverse) {
    const Hold::Slot before = *hold->Find(key);
    const bool was_departing = hold->departing.contains(key.id);
    const bool stays = MayStay(cluster, profile, *hold, *hold->Find(key), now);
    if (!stays) hold->Drop(key.id);
    if (!stays || *hold->Find(key) != before || hold->departing.contains(key.id) != was_departing ||
        (hold->needs_rehearsal && before.unsuitable_since))
      changed.push_back(hold);
  }

  std::erase_if(gathering, [&](const auto& it) {
    const auto& [hold, key] = it;
    if (MayGoOnGathering(cluster, profile, *hold, *hold->Find(key))) return false;
    hold->Drop(key.id);
    changed.push_back(hold);
    return true;
  });
  for (const auto& [hold, key] : gathering) {
    const Hold::Slot& slot = *hold->Find(key);
    GatherInTurn(cluster, profile, precedence, *hold, slot, now);
    if (!slot.gathering || hold->IsRipe(slot) != were_ripe.contains(key) || hold->spec().replaces)
      changed.push_back(hold);
  }
  const bool gives_way =
      std::ranges::any_of(gathering, [](const auto& it) { return !it.first->giving_way.empty(); });
  if (gives_way && !idle_before.Without(IdleOn(cluster.ledger, node)).empty()) {
    cluster.changes.push_back({Change::Kind::kRoomFreed, node});
  }
  return changed;
}

bool YieldsTo(const Cluster& cluster, const Hold& hold, const api::Pod& pod) {
  return hold.IsPool() && hold.terms.IsOutrankedBy(pod) && !WouldClaim(cluster, hold, pod);
}

bool IsClosedTo(const api::Node* node, const api::Placement& placement) {
  return node == nullptr || node->unschedulable || placement.IsRepelledBy(node->taints);
}

const Resident* DyingPredecessorOf(const Cluster& cluster, const Hold& hold) {
  const auto& predecessor = hold.spec().replaces;
  const Resident* resident = predecessor ? cluster.ledger.FindPod(predecessor->uid) : nullptr;
  const bool is_dying = resident != nullptr && resident->pod->meta.deleted &&
                        resident->pod->meta.ns == hold.meta().ns;
  return is_dying ? resident : nullptr;
}

bool HoldsRoom(const Cluster& cluster, const Hold& hold, const Hold::Slot& slot) {
  if (hold.IsSpent(slot)) return false;
  if (slot.pod_uid.empty()) return true;
  const api::Pod* promised = cluster.roster.Find(hold.meta().ns, slot.pod_uid);
  return promised != nullptr && promised->node_name.empty();
}

}  // namespace berth::scheduler

#include "scheduler/reservations/slot_room.h"

#include <algorithm>

#include "scheduler/reservations/probe.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {

bool GoesBeforeAnySlot(const Nomination& nomination) {
  return nomination.IsAheadOf({.spec = api::Pod::Spec{.priority = kAboveShields}});
}

int64_t SpareOn(const Cluster& cluster, NodeIndex node, ResourceId id) {
  int64_t spare = cluster.ledger.Free(id, node);
  for (const Nomination* it : cluster.nominations.On(cluster.nodes().Name(node))) {
    if (GoesBeforeAnySlot(*it))
      spare -= it->pod->spec->requests[cluster.ledger.resources().Name(id)];
  }
  return spare;
}

bool IsLargeEnough(const Cluster& cluster, NodeIndex node, const api::Resources& size) {
  const api::Node* it = cluster.nodes().At(node);
  return it != nullptr && std::ranges::all_of(api::WithoutBandwidth(size), [&](const auto& wanted) {
           return wanted.second <= it->allocatable[wanted.first] ||
                  cluster.extenders.Ignore(wanted.first);
         });
}

bool HasRoomToBe(Cluster& cluster, const Profile& profile, const Hold& hold, const Hold::Slot& slot,
                 const api::Resources& size) {
  const Room& room = hold.RoomOf(slot);
  const NodeIndex node = room.node;
  api::Resources idle = size;
  for (const Resident* resident : room.pods) idle = idle.Without(SizeOf(*resident->pod->spec));
  const api::Placement anywhere{.tolerations = {api::Toleration()}, .may_offload = true};
  Probe probe(cluster, ProfileFor(hold, profile), idle, anywhere, kAboveShields);
  if (!room.pods.empty()) probe.NeedNoPodPlace();

  WhatIf what_if(cluster.ledger);
  what_if.Release(hold.KeyOf(slot));
  return probe.Fits(node);
}

std::optional<api::Resources> PartThatFits(Cluster& cluster, const Profile& profile,
                                           const Hold& hold, const Hold::Slot& slot,
                                           const api::Resources& size) {
  api::Resources part = size;
  for (const auto& [name, amount] : api::WithoutBandwidth(size)) {
    // The profile may ignore a resource.
    if (HasRoomToBe(cluster, profile, hold, slot, {{name, amount}})) continue;
    const ResourceId id = cluster.ledger.resources().Find(name).value();
    const Room& room = hold.RoomOf(slot);
    const int64_t idle = std::max<int64_t>(room.Idle()[id] + SpareOn(cluster, room.node, id), 0);
    part.Set(name, std::min(amount, room.claimed[id] + idle));
  }
  return HasRoomToBe(cluster, profile, hold, slot, part) ? std::optional(part) : std::nullopt;
}

std::vector<const Hold::Slot*> LendersBeside(const Ledger& ledger, const Hold& hold, NodeIndex node,
                                             std::optional<int64_t> borrower) {
  std::vector<const Hold::Slot*> lenders;
  for (const SlotKey* key : ledger.SlotsOn(node)) {
    const Hold::Slot* slot = hold.Find(*key);
    if (slot == nullptr || slot->id == borrower || !slot->pod_uid.empty()) continue;
    if (!ledger.FindRoom(*key)->Idle().empty()) lenders.push_back(slot);
  }
  return lenders;
}

bool LendToOwnPods(const Ledger& ledger, Hold& hold, NodeIndex node, Amounts for_bookings) {
  Amounts excess;
  for (const SlotKey* key : ledger.SlotsOn(node)) {
    const Hold::Slot* slot = hold.Find(*key);
    if (slot == nullptr || hold.IsSpent(*slot) || slot->gathering) continue;
    excess.Add(hold.RoomOf(*slot).claimed.Without(hold.RoomOf(*slot).held));
  }
  if (excess.empty()) return false;

  // One slot gives all that it can, so that the others stay whole.
  std::vector<const Hold::Slot*> lenders = LendersBeside(ledger, hold, node);
  std::ranges::sort(lenders, std::greater(),
                    [](const Hold::Slot* it) { return std::pair(!it->IsHeld(), it->id); });
  bool has_lent = false;
  for (const Hold::Slot* lender : lenders) {
    api::Resources loan;
    for (const auto [id, idle] : hold.RoomOf(*lender).Idle()) {
      const int64_t amount =
          std::min({idle, excess[id], std::max(-ledger.Free(id, node), for_bookings[id])});
      if (id <= resource::kPods || amount <= 0) continue;
      loan.Set(ledger.resources().Name(id), amount);
      excess.Add(id, -amount);
      for_bookings.Add(id, -amount);
    }
    if (loan.empty()) continue;
    hold.Resize(lender->id, lender->size.Without(loan), /*undersized=*/true);
    has_lent = true;
  }
  return has_lent;
}

}  // namespace berth::scheduler

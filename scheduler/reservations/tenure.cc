#include "scheduler/reservations/tenure.h"

#include <algorithm>
#include <ranges>

#include "scheduler/reservations/probe.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

// Only a pod that could preempt a shield drives a slot away by being nominated to its node.
constexpr int64_t kAboveShields = api::Cover::kPriority + 1;

Standing Judge(Probe& probe, NodeIndex node) {
  const Probe::Survey survey = probe.Look(node);
  if (!survey.open.empty()) return Standing::kFits;
  return survey.crowded.empty() ? Standing::kBarred : Standing::kCrowded;
}

void NoteIntrusion(Hold& hold, const Hold::Slot& slot) {
  hold.remarks.intrusion =
      fmt::format("other pods took the room of slot {} on node {}", slot.id, slot.node);
}

// To be asked while no slot on the node has gathered anything.
bool MayGoOnGathering(Cluster& cluster, const Profile& profile, const Hold& hold,
                      const Hold::Slot& slot) {
  const std::optional<NodeIndex> node = cluster.nodes().Find(slot.node);
  if (!node || hold.spec().replaces) return node.has_value();
  Probe once_open(cluster, profile, slot.size, AwaitingNodes(PlacementOf(hold)), kAboveShields);
  if (Judge(once_open, *node) == Standing::kFits) return true;
  return (hold.spec().lead_time || hold.terms.may_preempt) &&
         StandingOf(cluster, profile, hold, slot, slot.size) != Standing::kBarred;
}

// Returns whether the slot is now whole.
bool GatherFreeRoom(Cluster& cluster, const Profile& profile, Hold& hold, const Hold::Slot& slot) {
  if (IsPredecessorThere(cluster, hold)) return false;  // Its room is counted as that pod's.
  const Standing standing = StandingOf(cluster, profile, hold, slot, slot.size);
  if (standing == Standing::kFits) {
    hold.Complete(slot.id);
    return true;
  }
  if (standing == Standing::kCrowded && hold.spec().replaces) NoteIntrusion(hold, slot);
  const Room& room = hold.RoomOf(slot);
  Amounts so_far;
  for (const auto [id, amount] : room.goal) {
    if (!resource::IsAllocatable(id)) continue;
    // A Pool slot that was crowded out may be back beside its pods.
    const int64_t free = std::max<int64_t>(cluster.ledger.Free(id, room.node), 0);
    so_far.Add(id, std::min(room.claimed[id] + free, amount));
  }
  hold.Gather(slot.id, so_far);
  return false;
}

}  // namespace

std::vector<std::pair<Hold*, SlotKey>> TenantsOf(Cluster& cluster, NodeIndex node) {
  std::vector<std::pair<Hold*, SlotKey>> tenants;
  for (const SlotKey* key : cluster.ledger.SlotsOn(node)) {
    Hold* hold = FindHold(cluster, key->ns, key->reservation_uid);
    if (hold != nullptr && hold->Find(*key) != nullptr) tenants.emplace_back(hold, *key);
  }
  std::ranges::sort(
      tenants, {}, [](const auto& it) { return std::pair(HoldRank::Of(*it.first), it.second.id); });
  return tenants;
}

Standing StandingOf(Cluster& cluster, const Profile& profile, const Hold& hold,
                    const Hold::Slot& slot, const api::Resources& size) {
  const std::optional<NodeIndex> node = cluster.nodes().Find(slot.node);
  if (!node) return Standing::kBarred;

  // A slot with pods in it stays with them, whatever happens to the node's labels and taints.
  const std::vector<const Resident*>& pods = hold.RoomOf(slot).pods;
  api::Resources idle = size;
  for (const Resident* resident : pods) idle = idle.Without(SizeOf(resident->pod->spec));
  const api::Placement anywhere{.tolerations = {api::Toleration()}};
  Probe probe(cluster, profile, idle, pods.empty() ? PlacementOf(hold) : anywhere, kAboveShields);
  if (!pods.empty()) probe.NeedNoPodPlace();

  WhatIf what_if(cluster.ledger);
  what_if.Release(hold.KeyOf(slot));
  return Judge(probe, *node);
}

std::vector<Hold*> VerifySlotsOn(Cluster& cluster, const Profile& profile, NodeIndex node) {
  auto whole = TenantsOf(cluster, node);
  auto gathering = whole;
  const auto is_gathering = [](const auto& it) { return it.first->Find(it.second)->gathering; };
  std::erase_if(whole, is_gathering);
  std::erase_if(gathering, std::not_fn(is_gathering));
  for (const auto& [hold, key] : gathering) hold->Gather(key.id, {});

  std::vector<Hold*> changed;
  for (const auto& [hold, key] : whole | std::views::reverse) {
    const Hold::Slot& slot = *hold->Find(key);
    if (hold->IsSpent(slot) || (!hold->IsPool() && !hold->RoomOf(slot).pods.empty())) continue;
    const Standing standing = StandingOf(cluster, profile, *hold, slot, slot.size);
    if (standing == Standing::kFits) continue;
    if (standing == Standing::kCrowded) NoteIntrusion(*hold, slot);
    hold->Drop(key.id);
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
    const bool is_whole = GatherFreeRoom(cluster, profile, *hold, *hold->Find(key));
    if (is_whole || hold->spec().replaces) changed.push_back(hold);
  }
  return changed;
}

bool IsClosedTo(const api::Node* node, const api::Placement& placement) {
  return node == nullptr || node->unschedulable || placement.IsRepelledBy(node->taints);
}

bool IsPredecessorThere(const Cluster& cluster, const Hold& hold) {
  const auto& predecessor = hold.spec().replaces;
  const Resident* resident = predecessor ? cluster.ledger.FindPod(predecessor->uid) : nullptr;
  return resident != nullptr && resident->pod->meta.deleted &&
         resident->pod->meta.ns == hold.meta().ns;
}

}  // namespace berth::scheduler

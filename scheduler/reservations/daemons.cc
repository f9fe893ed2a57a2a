#include "scheduler/reservations/daemons.h"

#include <algorithm>
#include <ranges>

#include "scheduler/reservations/state.h"

namespace berth::scheduler {
namespace {

// Any tenant may make a DaemonSet, so that must be no way to take another's hold.
constexpr int64_t kMostPercentForDaemons = 25;

// Empty unless the pod has the affinity that the DaemonSet controller gives it.
std::string NodeOfADaemon(const api::Pod& pod) {
  const std::optional<api::NodeSelector>& required = pod.spec->placement.node_affinity.required;
  if (!IsADaemon(pod) || !required || required->empty()) return {};
  for (const api::Requirement& it : required->front().fields) {
    if (it.op == api::Requirement::Operator::kIn && it.values.size() == 1) return it.values[0];
  }
  return {};
}

bool IsNominatedAsADaemon(const Cluster& cluster, const api::Pod& pod) {
  const Nomination* nomination = cluster.nominations.Find(pod.meta.uid);
  return nomination != nullptr && nomination->cause == Nomination::Cause::kDaemon;
}

// `all` is what the node's daemons would take, this one included.
bool IsWithinTheirShare(const Ledger& ledger, NodeIndex node, const Amounts& wanted,
                        const Amounts& all) {
  return std::ranges::all_of(wanted, [&](Amounts::Entry it) {
    if (!resource::IsAllocatable(it.id) || it.amount <= ledger.Free(it.id, node)) return true;
    return !resource::IsExtended(it.id) &&
           all[it.id] * 100 <= ledger.Allocatable(it.id)[node] * kMostPercentForDaemons;
  });
}

// A Reservation of higher priority yields nothing, and nor does a hold on delete.
bool FitsOnceSlotsYield(Cluster& cluster, const Profile& profile, const api::Pod& pod,
                        NodeIndex node) {
  std::vector<SlotKey> slots;
  for (const SlotKey* slot : cluster.ledger.SlotsOn(node)) slots.push_back(*slot);
  WhatIf what_if(cluster.ledger);
  for (const SlotKey& slot : slots) {
    const Hold* hold = FindHold(cluster, slot.ns, slot.holder_uid);
    const Amounts goal = cluster.ledger.FindRoom(slot)->goal;
    if (hold == nullptr ||
        (!hold->terms.NeverYields() && hold->terms.priority <= pod.spec->priority)) {
      what_if.Release(slot);
    } else if (!goal.empty()) {
      what_if.Hold(slot, goal);
    }
  }
  const Amounts amounts = cluster.ledger.Measure(*pod.spec);
  Cycle cycle(cluster, profile, pod, amounts);
  return !cycle.PreFilter() && cycle.Fits(node);
}

}  // namespace

bool IsADaemon(const api::Pod& pod) {
  return pod.meta.controller && pod.meta.controller->kind == "DaemonSet";
}

std::string WaitingDaemons::Set(const PodPtr& pending) {
  const bool waits_for_room = pending->not_scheduled && pending->spec->gates.empty();
  std::string node = waits_for_room ? NodeOfADaemon(*pending) : "";
  if (!node.empty()) by_node_[node][pending->meta.uid] = pending;
  return node;
}

void WaitingDaemons::Remove(Cluster& cluster, const api::Pod& pod) {
  const auto on_node = by_node_.find(NodeOfADaemon(pod));
  if (on_node == by_node_.end()) return;
  if (IsNominatedAsADaemon(cluster, pod)) cluster.nominations.Remove(pod.meta.uid);
  on_node->second.erase(pod.meta.uid);
  if (on_node->second.empty()) by_node_.erase(on_node);
}

void WaitingDaemons::NominateOn(Cluster& cluster, const Profile& profile, NodeIndex node) const {
  const auto on_node = by_node_.find(cluster.nodes().Name(node));
  if (on_node == by_node_.end() || cluster.nodes().At(node) == nullptr) return;
  Amounts taken;
  for (const Resident* it : cluster.ledger.PodsOn(node)) {
    if (IsADaemon(*it->pod)) taken.Add(it->amounts);
  }
  for (const PodPtr& pod : on_node->second | std::views::values) {
    const bool is_nominated = IsNominatedAsADaemon(cluster, *pod);
    const bool has_other_way = cluster.ledger.FindPod(pod->meta.uid) != nullptr ||
                               (!is_nominated && !pod->nominated_node.empty());
    if (has_other_way) continue;
    const Amounts wanted = cluster.ledger.Measure(*pod->spec);
    Amounts with_it = taken;
    with_it.Add(wanted);
    if (IsWithinTheirShare(cluster.ledger, node, wanted, with_it) &&
        FitsOnceSlotsYield(cluster, profile, *pod, node)) {
      cluster.nominations.Set(
          {.pod = pod, .node = on_node->first, .cause = Nomination::Cause::kDaemon});
      taken = with_it;
    } else if (is_nominated) {
      cluster.nominations.Remove(pod->meta.uid);
      cluster.changes.push_back({Change::Kind::kRoomFreed, node, pod});
    }
  }
}

}  // namespace berth::scheduler

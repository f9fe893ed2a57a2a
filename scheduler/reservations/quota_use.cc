#include "scheduler/reservations/quota_use.h"

#include <algorithm>
#include <ranges>

#include "scheduler/reservations/slot_verification.h"

namespace berth::scheduler {

int64_t UseByAnEmptySlot(const Hold& hold, const api::Resources& size,
                         const api::ResourceQuota::Entry& entry) {
  const Likeness* like = hold.likeness();
  return std::max(WithOnePod(size)[entry.resource],
                  like != nullptr && entry.of_limits ? entry.UseBy(*like->pod.spec) : 0);
}

bool IsAWaitingOwner(const Cluster& cluster, const api::Pod& pod) {
  if (!pod.node_name.empty() || !cluster.IsOurs(pod)) return false;
  const Resident* assumed = cluster.ledger.FindPod(pod.meta.uid);
  if (assumed != nullptr && assumed->slot) return false;
  if (api::ClaimPolicyOf(pod.meta.annotations) == api::ClaimPolicy::kNever) return false;
  const ControllerChain chain(pod.meta, cluster.catalog);
  return chain.incomplete || !std::ranges::all_of(HoldsOwnedBy(cluster, chain), &Hold::HasEnded);
}

bool PaysForItsRoom(const api::Pod& pod, const Hold& hold, const api::ResourceQuota& quota) {
  return pod.spec->priority >= hold.terms.priority || quota.Counts(pod.spec->quota_traits);
}

api::Resources WithOnePod(api::Resources size) {
  size.Set(api::kPods, 1);
  return size;
}

api::Resources HeldBy(const Hold& hold) {
  api::Resources total;
  for (const Hold::Slot& slot : hold.slots() | std::views::values) {
    if (!hold.IsSpent(slot)) total += WithOnePod(slot.size);
  }
  return total;
}

int64_t CostOfASlot(const Cluster& cluster, const Hold& hold,
                    const api::ResourceQuota::Entry& entry) {
  const Resident* dying = DyingPredecessorOf(cluster, hold);
  const int64_t counted =
      dying != nullptr ? WithOnePod(dying->pod->spec->requests)[entry.resource] : 0;
  return std::max<int64_t>(UseByAnEmptySlot(hold, hold.spec().size, entry) - counted, 0);
}

bool IsCountedBy(const api::ResourceQuota& quota, const Hold& hold) {
  return std::ranges::any_of(hold.terms.counts_as,
                             [&](const auto& it) { return quota.Counts(it); });
}

bool QuotaUse::Budget::Counts(const Hold& hold) const { return IsCountedBy(*quota, hold); }

// A waiting owner and its slot are one use. So slots may hold as much as such owners ask for, even
// if that is more than the other pods leave.
QuotaUse::QuotaUse(const Cluster& cluster, const std::string& ns) : cluster_(cluster), ns_(ns) {
  const auto holds = HoldsIn(cluster, ns);
  if (holds.empty() || cluster.catalog.In<api::ResourceQuota>(ns).empty()) return;
  const NamespaceUse& use = UseOf(cluster, ns);
  ByLine waiting;
  ByLine others = use.bound_pods;
  for (const PodPtr& pod : use.pending_pods)
    use.AddPod(*pod, IsAWaitingOwner(cluster, *pod) ? waiting : others);

  const Terms& terms = holds.front().terms;  // Policies go by the namespace.
  for (ResourceId i = 0; i < use.lines.size(); ++i) {
    const auto& [quota, entry] = use.lines[i];
    budgets_.push_back({.quota = quota.get(),
                        .entry = entry,
                        .is_waived = terms.Caps(entry->resource),
                        .most = std::max(entry->hard - others[i], waiting[i]),
                        .held = use.idle[i]});
  }
}

std::vector<SlotKey> QuotaUse::TakeSurplus() {
  const auto is_passed = [](const Budget& it) { return it.held > it.most && !it.is_waived; };
  if (std::ranges::none_of(budgets_, is_passed)) return {};
  std::vector<const Hold*> holds;
  for (const Hold& hold : HoldsIn(cluster_, ns_)) holds.push_back(&hold);
  std::vector<IdleRoom> rooms = IdleRoomsOf(cluster_, UseOf(cluster_, ns_).lines, holds);
  std::ranges::reverse(rooms);
  std::ranges::stable_partition(rooms, [](const auto& it) { return it.hold->IsIdle(*it.slot); });

  std::vector<SlotKey> surplus;
  for (const IdleRoom& room : rooms) {
    const bool helps = std::ranges::any_of(
        room.by_line, [&](Amounts::Entry it) { return is_passed(budgets_[it.id]); });
    // A promised one is about to be spent, and a booking is judged over its window.
    if (!helps || !room.slot->pod_uid.empty() || room.hold->booking()) continue;
    for (const auto [line, amount] : room.by_line) budgets_[line].held -= amount;
    surplus.push_back(room.hold->KeyOf(*room.slot));
  }
  return surplus;
}

}  // namespace berth::scheduler

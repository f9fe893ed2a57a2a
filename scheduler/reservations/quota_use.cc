#include "scheduler/reservations/quota_use.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "scheduler/reservations/slot_verification.h"

namespace berth::scheduler {
namespace {

// An empty slot stands for the pod that it is like, whose limits may be more than its requests.
int64_t UseByAnEmptySlot(const Hold& hold, const api::Resources& size,
                         const api::ResourceQuota::Entry& entry) {
  const Likeness* like = hold.likeness();
  return std::max(WithOnePod(size)[entry.resource],
                  like != nullptr && entry.of_limits ? entry.UseBy(*like->pod.spec) : 0);
}

}  // namespace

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

int64_t CostOfASlot(const Cluster& cluster, const Hold& hold,
                    const api::ResourceQuota::Entry& entry) {
  const Resident* dying = DyingPredecessorOf(cluster, hold);
  const int64_t counted =
      dying != nullptr ? WithOnePod(dying->pod->spec->requests)[entry.resource] : 0;
  return std::max<int64_t>(UseByAnEmptySlot(hold, hold.spec().size, entry) - counted, 0);
}

bool QuotaUse::Budget::Counts(const Hold& hold) const {
  return std::ranges::any_of(hold.terms.counts_as,
                             [&](const auto& it) { return quota->Counts(it); });
}

QuotaUse::QuotaUse(const Cluster& cluster, const std::string& ns) {
  const auto holds = HoldsIn(cluster, ns);
  if (holds.empty()) return;
  const Terms& terms = holds.front().terms;  // Policies go by the namespace.
  for (const auto& quota : cluster.catalog.In<api::ResourceQuota>(ns)) {
    for (const api::ResourceQuota::Entry& entry : quota->entries) {
      budgets_.push_back({quota.get(), &entry, terms.Caps(entry.resource)});
    }
  }
  if (budgets_.empty()) return;
  CountPods(cluster, ns);
  CountSlots(cluster, ns);
}

// A waiting owner and its slot are one use. So slots may hold as much as such owners ask for, even
// if that is more than the other pods leave.
void QuotaUse::CountPods(const Cluster& cluster, const std::string& ns) {
  std::vector<int64_t> waiting(budgets_.size());
  std::vector<int64_t> others(budgets_.size());
  for (const Roster::Entry& it : cluster.roster.In(ns)) {
    std::vector<int64_t>& use = IsAWaitingOwner(cluster, *it.pod) ? waiting : others;
    for (size_t i = 0; i < budgets_.size(); ++i) {
      if (!budgets_[i].quota->Counts(it.pod->spec->quota_traits)) continue;
      use[i] =
          std::min(use[i] + budgets_[i].entry->UseBy(*it.pod->spec), api::Resources::kMaxAmount);
    }
  }
  for (size_t i = 0; i < budgets_.size(); ++i) {
    budgets_[i].most = std::max(budgets_[i].entry->hard - others[i], waiting[i]);
  }
}

void QuotaUse::CountSlots(const Cluster& cluster, const std::string& ns) {
  std::vector<const Hold*> holds;
  for (const Hold& hold : HoldsIn(cluster, ns)) holds.push_back(&hold);
  std::ranges::sort(holds, {}, [](const Hold* it) { return HoldRank::Of(*it); });

  std::set<const Resident*> overlapped;
  for (const Hold* hold : holds) {
    for (const Hold::Slot& slot : hold->slots() | std::views::values) {
      if (!HoldsRoom(cluster, *hold, slot)) continue;
      std::vector<const Resident*> pods = hold->RoomOf(slot).pods;
      const Resident* dying = DyingPredecessorOf(cluster, *hold);
      if (dying != nullptr && overlapped.insert(dying).second) pods.push_back(dying);
      Count(rooms_.emplace_back(IdleRoomOf(*hold, slot, pods)), +1);
    }
  }
}

// To a quota on limits, a pod uses up as much of its slot as its limit. Otherwise an owner would
// end its own slot by having a limit above its request.
QuotaUse::IdleRoom QuotaUse::IdleRoomOf(const Hold& hold, const Hold::Slot& slot,
                                        const std::vector<const Resident*>& pods) const {
  IdleRoom room{&hold, &slot};
  const api::Resources size = WithOnePod(slot.size);
  for (const Budget& budget : budgets_) {
    const std::string& resource = budget.entry->resource;
    int64_t idle = pods.empty() ? UseByAnEmptySlot(hold, slot.size, *budget.entry) : size[resource];
    if (!budget.Counts(hold)) idle = 0;
    for (const Resident* it : pods) {
      if (!PaysForItsRoom(*it->pod, hold, *budget.quota)) continue;
      const api::Pod::Spec& pod = *it->pod->spec;
      idle -= std::min(idle, std::max(pod.requests[resource], budget.entry->UseBy(pod)));
    }
    room.amounts.push_back(idle);
  }
  return room;
}

void QuotaUse::Count(const IdleRoom& room, int64_t sign) {
  for (size_t i = 0; i < budgets_.size(); ++i) budgets_[i].held += sign * room.amounts[i];
}

std::vector<SlotKey> QuotaUse::TakeSurplus() {
  std::ranges::reverse(rooms_);
  std::ranges::stable_partition(rooms_, [](const auto& it) { return it.hold->IsIdle(*it.slot); });
  std::vector<SlotKey> surplus;
  for (const IdleRoom& room : rooms_) {
    bool helps = false;
    for (size_t i = 0; i < budgets_.size(); ++i) {
      helps |= budgets_[i].held > budgets_[i].most && !budgets_[i].is_waived && room.amounts[i] > 0;
    }
    // A promised one is about to be spent, and a booking is judged over its window.
    if (!helps || !room.slot->pod_uid.empty() || room.hold->booking()) continue;
    Count(room, -1);
    surplus.push_back(room.hold->KeyOf(*room.slot));
  }
  return surplus;
}

}  // namespace berth::scheduler

#include "scheduler/reservations/use_counts.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "scheduler/reservations/quota_use.h"
#include "scheduler/reservations/slot_verification.h"

namespace berth::scheduler {
namespace {

// To a quota on limits, a pod uses up as much of its slot as its limit. Otherwise an owner would
// end its own slot by having a limit above its request.
int64_t IdleUseOf(const Hold& hold, const Hold::Slot& slot,
                  const std::vector<const Resident*>& pods, const QuotaLine& line) {
  if (!IsCountedBy(*line.quota, hold)) return 0;
  if (pods.empty()) return UseByAnEmptySlot(hold, slot.size, *line.entry);
  const std::string& resource = line.entry->resource;
  int64_t idle = WithOnePod(slot.size)[resource];
  for (const Resident* it : pods) {
    if (!PaysForItsRoom(*it->pod, hold, *line.quota)) continue;
    const api::Pod::Spec& pod = *it->pod->spec;
    idle -= std::min(idle, std::max(pod.requests[resource], line.entry->UseBy(pod)));
  }
  return idle;
}

// Whether its part also goes by pods that are not in its slots, of which it hears nothing.
bool HangsOnOtherPods(const Hold& hold) {
  return !hold.slots().empty() &&
         (hold.spec().replaces ||
          std::ranges::any_of(hold.slots() | std::views::values, [&](const Hold::Slot& it) {
            return !it.pod_uid.empty() && !hold.IsSpent(it);
          }));
}

}  // namespace

std::vector<IdleRoom> IdleRoomsOf(const Cluster& cluster, const std::vector<QuotaLine>& lines,
                                  std::vector<const Hold*> holds) {
  if (lines.empty()) return {};
  std::ranges::sort(holds, {}, [](const Hold* it) { return HoldRank::Of(*it); });
  std::vector<IdleRoom> rooms;
  std::set<const Resident*> overlapped;
  for (const Hold* hold : holds) {
    for (const Hold::Slot& slot : hold->slots() | std::views::values) {
      if (!HoldsRoom(cluster, *hold, slot)) continue;
      std::vector<const Resident*> pods = hold->RoomOf(slot).pods;
      const Resident* dying = DyingPredecessorOf(cluster, *hold);
      if (dying != nullptr && overlapped.insert(dying).second) pods.push_back(dying);
      IdleRoom room{hold, &slot};
      for (ResourceId i = 0; i < lines.size(); ++i)
        room.by_line.Add(i, IdleUseOf(*hold, slot, pods, lines[i]));
      rooms.push_back(std::move(room));
    }
  }
  return rooms;
}

void NamespaceUse::AddPod(const api::Pod& pod, ByLine& by_line) const {
  for (ResourceId i = 0; i < lines.size(); ++i) {
    if (!lines[i].quota->Counts(pod.spec->quota_traits)) continue;
    const int64_t most = api::Resources::kMaxAmount - by_line[i];
    by_line.Add(i, std::min(lines[i].entry->UseBy(*pod.spec), most));
  }
}

const NamespaceUse& UseCounts::Of(const Cluster& cluster, const std::string& ns) const {
  const auto [entry, is_new] = counts_.try_emplace(ns);
  Count& count = entry->second;
  if (is_new) {
    for (const auto& quota : cluster.catalog.In<api::ResourceQuota>(ns)) {
      for (const auto& it : quota->entries) count.use.lines.push_back({quota, &it});
    }
    for (const Hold& hold : HoldsIn(cluster, ns)) count.changed.insert(&hold);
  }
  count.RecountHolds(cluster);
  if (count.have_pods_changed && !count.use.lines.empty()) count.RecountPods(cluster, ns);
  return count.use;
}

void UseCounts::OnChanged(const Hold& hold) {
  if (Count* count = api::Find(counts_, hold.meta().ns)) count->changed.insert(&hold);
}

void UseCounts::OnErased(const Hold& hold) {
  Count* count = api::Find(counts_, hold.meta().ns);
  if (count == nullptr) return;
  count->Subtract(hold);
  count->changed.erase(&hold);
  if (count->parts.empty()) Forget(hold.meta().ns);
}

void UseCounts::OnPodsChanged(const std::string& ns) {
  if (Count* count = api::Find(counts_, ns)) count->have_pods_changed = true;
}

void UseCounts::Count::Add(const Part& part, int64_t sign) {
  use.idle.Add(part.idle, sign);
  for (const auto& [resource, amount] : part.held) use.held[resource] += sign * amount;
}

void UseCounts::Count::Subtract(const Hold& hold) {
  if (const auto part = parts.extract(&hold)) Add(part.mapped(), -1);
  use.asking.erase(&hold);
}

void UseCounts::Count::RecountHolds(const Cluster& cluster) {
  const std::vector<const Hold*> holds(changed.begin(), changed.end());
  std::erase_if(changed, [](const Hold* it) { return !HangsOnOtherPods(*it); });
  for (const Hold* hold : holds) {
    Subtract(*hold);
    parts[hold].held = HeldBy(*hold);
    if (hold->remarks.headroom.to_ask_for > 0) use.asking.insert(hold);
  }
  for (const IdleRoom& it : IdleRoomsOf(cluster, use.lines, holds))
    parts[it.hold].idle.Add(it.by_line);
  for (const Hold* hold : holds) Add(parts[hold], +1);
}

void UseCounts::Count::RecountPods(const Cluster& cluster, const std::string& ns) {
  have_pods_changed = false;
  use.bound_pods = {};
  use.pending_pods.clear();
  for (const Roster::Entry& it : cluster.roster.In(ns)) {
    it.pod->node_name.empty() ? use.pending_pods.push_back(it.pod)
                              : use.AddPod(*it.pod, use.bound_pods);
  }
}

}  // namespace berth::scheduler

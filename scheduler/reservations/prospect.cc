#include "scheduler/reservations/prospect.h"

#include <algorithm>

#include "scheduler/reservations/calendar/calendar.h"

namespace berth::scheduler {
namespace {

using Ending = Prospect::Ending;

std::pair<Ending, Time> EndingOf(const Cluster& cluster, const Resident& resident, Time horizon) {
  const api::Pod& pod = *resident.pod;
  using Services = KindList<api::ReplicaSet, api::StatefulSet, api::ReplicationController>;
  const api::OwnerReference controller = pod.meta.controller.value_or(api::OwnerReference());
  std::optional<Time> end = Earliest(pod.meta.deleted, DeadlineOf(pod, cluster.catalog));
  if (const Transient* it = CalendarOf(cluster).Find(resident))
    end = Earliest(end, it->EnforcedEnd());
  if (end && *end <= horizon) return {Ending::kInTime, *end};
  const bool serves = Services::Has({.name = controller.kind}) || controller.kind == "DaemonSet" ||
                      controller.kind == "Node";
  return {serves && !end ? Ending::kOnlyIfDeleted : Ending::kSomeTime, Time()};
}

}  // namespace

Prospect Prospect::On(const Cluster& cluster, NodeIndex node, const Amounts& wanted, Time horizon,
                      const Room* own) {
  const Ledger& ledger = cluster.ledger;
  Prospect prospect;
  Amounts ahead;  // What other slots there have yet to gather.
  for (const SlotKey* slot : ledger.SlotsOn(node)) {
    const Room* room = ledger.FindRoom(*slot);
    if (room != own) ahead.Add(room->goal.Without(room->held));
  }
  const Amounts gathered = own != nullptr ? own->held : Amounts();
  Amounts missing;
  for (const auto [id, amount] : wanted) {
    if (!resource::IsAllocatable(id)) continue;
    missing.Add(id,
                std::max<int64_t>(amount + ahead[id] - gathered[id] - ledger.Free(id, node), 0));
    prospect.lack += std::min(missing[id], amount) * 1000 / amount;
  }

  std::vector<std::pair<std::pair<Ending, Time>, const Resident*>> by_end;
  for (const Resident* it : ledger.PodsOn(node)) {
    const bool leaves_it_to_a_slot = it->slot && !ledger.FindRoom(*it->slot)->held.empty();
    if (!leaves_it_to_a_slot) by_end.emplace_back(EndingOf(cluster, *it, horizon), it);
  }
  std::ranges::stable_sort(by_end, {}, [](const auto& it) { return it.first; });
  for (const auto& [end, pod] : by_end) {
    if (missing.empty()) break;
    missing = missing.Without(pod->amounts);
    std::tie(prospect.ending, prospect.when) = end;
  }
  if (!missing.empty()) return {Ending::kOnlyIfDeleted, Time(), prospect.lack};
  return prospect;
}

}  // namespace berth::scheduler

#include "testing/simulation/group_checks.h"

#include <algorithm>

#include "api/gang.h"

namespace berth::scheduler::simulation {
namespace {

std::vector<ReservationPtr> GroupOf(const Store& store, const api::Reservation& member) {
  std::vector<ReservationPtr> group;
  for (const ReservationPtr& it : store.All<api::Reservation>()) {
    const bool is_out = api::IsFinal(it->status.phase) && it->status.phase != Hold::Phase::kClaimed;
    if (it->spec.group == member.spec.group && !is_out) group.push_back(it);
  }
  return group;
}

bool IsBooked(const ReservationPtr& it) {
  const api::Condition* booked = api::FindCondition(it->status.conditions, api::kBooked);
  return booked != nullptr && booked->IsTrue();
}

bool HasHadRoom(const ReservationPtr& it) {
  return IsBooked(it) || !std::ranges::all_of(it->status.slots, &Hold::Slot::gathering);
}

Result<> CheckGangsHold(const Store& store, const api::Reservation& hold) {
  const auto waits = [&](const PodPtr& pod) {
    return pod->node_name.empty() &&
           api::GangKeyOf(pod->meta) == api::Get(hold.meta.annotations, api::kGathersForKey);
  };
  if (std::ranges::any_of(store.All<api::Pod>(), waits)) return {};
  return Fail("leaked: {} is for a gang of which no pod waits", hold.meta.Key());
}

}  // namespace

void WatchGroups(World& world, Result<>& verdict, Totals& totals) {
  const auto promised = std::make_shared<std::set<std::string>>();
  world.store.OnChange<api::Reservation>(
      [&, promised](const ReservationPtr& old, const ReservationPtr& now) {
        if (!old && now->meta.labels.contains(api::kGathersForKey)) ++totals.gatherings;
        if (!old || !now || !now->spec.group) return;
        const std::vector<ReservationPtr> group = GroupOf(world.store, *now);
        if (HasHadRoom(now) && !HasHadRoom(old) && std::ranges::count_if(group, HasHadRoom) == 1)
          ++totals.groups_formed;
        if (!IsBooked(now) || !promised->insert(now->spec.group->name).second) return;
        for (const ReservationPtr& it : group) {
          const bool is_closing = it->Expiry() < world.BerthsNow() + std::chrono::seconds(10);
          if (!it->status.booking && !is_closing && verdict)
            verdict =
                Fail("half a group: {} is booked, and {} is not", now->meta.Key(), it->meta.Key());
        }
      });
}

Result<> CheckGangIsWhole(Replica& leader, const Bind& bind, Time now) {
  const Cluster& cluster = leader.engine().cluster();
  const bool may_have_waited_since_permit = bind.attempt.started < now;
  if (!api::GangName::Of(bind.pod->meta) || may_have_waited_since_permit) return {};
  int64_t placed = 0;
  for (NodeIndex node = 0; node < cluster.nodes().rows(); ++node) {
    for (const Resident* it : cluster.ledger.PodsOn(node))
      placed += api::AreInOneGang(it->pod->meta, bind.pod->meta) ? 1 : 0;
  }
  if (placed >= api::GangSizeOf(bind.pod->meta.labels).value()) return {};
  return Fail("half a gang: {} is bound while {} of its gang have a node", bind.pod->meta.Key(),
              placed);
}

Result<> CheckGroups(const Store& store) {
  for (const ReservationPtr& it : store.All<api::Reservation>()) {
    if (it->meta.labels.contains(api::kGathersForKey)) {
      if (Result<> verdict = CheckGangsHold(store, *it); !verdict) return verdict;
    }
    if (!it->spec.group || it->status.slots.empty() || api::IsFinal(it->status.phase)) continue;
    const std::vector<ReservationPtr> group = GroupOf(store, *it);
    const auto has_all = [](const ReservationPtr& member) {
      return std::ssize(member->status.slots) == member->spec.count;
    };
    if (std::ranges::any_of(group, HasHadRoom) ||
        (std::ssize(group) >= it->spec.group->size && std::ranges::all_of(group, has_all)))
      continue;
    return Fail("half a group: {} gathers, and not all of its group do", it->meta.Key());
  }
  return {};
}

}  // namespace berth::scheduler::simulation

#include "scheduler/insight/obstacles.h"

#include <algorithm>
#include <tuple>

namespace berth::scheduler {
namespace {

std::vector<Holding> HoldingsOn(const Cluster& cluster, NodeIndex node, ResourceId id) {
  const Forecast forecast = CalendarOf(cluster).ForecastOf(node);
  std::map<std::string, Holding> by_reservation;
  for (const SlotKey* slot : cluster.ledger.SlotsOn(node)) {
    const Hold* hold = FindHold(cluster, slot->ns, slot->holder_uid);
    const Amounts* lent = api::Find(forecast.lent_of_slots, *slot);
    const int64_t idle =
        cluster.ledger.FindRoom(*slot)->Idle()[id] - (lent != nullptr ? (*lent)[id] : 0);
    if (hold == nullptr || idle <= 0) continue;
    const std::string key = hold->meta().Key();
    by_reservation.try_emplace(key, Holding{key, 0, hold->Expiry()}).first->second.amount += idle;
  }
  for (const Resident* it : cluster.ledger.PodsOn(node)) {
    if (!IsShieldPod(*it) || it->amounts[id] == 0) continue;
    const std::string key(ReservationShownBy(*it));
    if (key == api::ShieldPod::kCalendar) continue;
    by_reservation.try_emplace(key, Holding{key}).first->second.amount += it->amounts[id];
  }
  std::vector<Holding> holdings;
  std::ranges::move(by_reservation | std::views::values, std::back_inserter(holdings));
  std::ranges::stable_sort(holdings, std::greater(), &Holding::amount);
  return holdings;
}

std::vector<Holding> BookingsOn(const Cluster& cluster, NodeIndex node, ResourceId id) {
  std::vector<Holding> bookings;
  for (const auto& [hold, window, each, count] :
       CalendarOf(cluster).PageOf(node).bookings | std::views::values) {
    const Hold::Booking::Terms& terms = hold->booking()->terms;
    if (each[id] > 0)
      bookings.push_back({hold->meta().Key(), each[id] * count, terms.end, terms.start});
  }
  std::ranges::sort(bookings, {},
                    [](const Holding& it) { return std::tie(it.from, it.reservation); });
  return bookings;
}

std::vector<Shortage> ShortagesOn(const Cycle& cycle, NodeIndex node) {
  std::vector<Shortage> shortages;
  for (const auto [id, wanted] : cycle.amounts()) {
    const std::optional<std::string> name = SizeName(cycle.ledger(), id);
    const Usage usage = UsageOf(cycle.cluster(), cycle.profile(), node, id);
    const bool unchecked = !resource::IsAllocatable(id) && usage.total == 0;
    if (!name || unchecked || wanted <= usage.free) continue;
    shortages.push_back({id, *name, wanted, usage, HoldingsOn(cycle.cluster(), node, id)});
    if (usage.booked == 0) continue;
    std::ranges::move(BookingsOn(cycle.cluster(), node, id),
                      std::back_inserter(shortages.back().holdings));
  }
  return shortages;
}

}  // namespace

double Obstacles::Distance() const {
  double distance = static_cast<double>(taints.size() + missing_labels.size()) + (cordoned ? 1 : 0);
  for (const Shortage& it : shortages) {
    distance += 1 + static_cast<double>(it.wanted - it.usage.free) / static_cast<double>(it.wanted);
  }
  return distance;
}

Obstacles ObstaclesOn(Cycle& cycle, NodeIndex node) {
  WhatIf what_if = cycle.Suppose();
  if (const UsableSlots::Free* own = api::Find(cycle.slots().free, node))
    own->SupposeTaken(what_if);
  FeasibleNodes feasible_nodes(cycle.nodes(), node);
  cycle.Filter(feasible_nodes);

  const api::Node& it = *cycle.nodes().At(node);
  Obstacles obstacles{.row = node, .node = it.meta.name};
  if (feasible_nodes.IsOpen(node)) return obstacles;
  std::ranges::copy(feasible_nodes.reasons() | std::views::keys,
                    std::back_inserter(obstacles.reasons));
  obstacles.shortages = ShortagesOn(cycle, node);
  obstacles.cordoned = it.unschedulable && !cycle.placement().Tolerates({api::kCordonTaint});
  std::ranges::copy_if(it.taints, std::back_inserter(obstacles.taints), [&](const auto& taint) {
    return taint.key != api::kCordonTaint && cycle.placement().IsRepelledBy({&taint, 1});
  });
  for (const auto& [key, value] : cycle.placement().node_selector) {
    const std::string* actual = api::Find(it.meta.labels, key);
    if (actual == nullptr || *actual != value) obstacles.missing_labels[key] = value;
  }
  return obstacles;
}

}  // namespace berth::scheduler

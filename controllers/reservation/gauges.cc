#include "controllers/reservation/gauges.h"

#include <algorithm>
#include <ranges>

namespace berth::reservation {

std::map<std::string, Holding> HoldingsOf(const api::Reservation::Status& status) {
  std::map<std::string, Holding> holdings;
  for (size_t i = 0; i < status.slots.size(); ++i) {
    const api::Reservation::Slot& slot = status.slots[i];
    if (slot.gathering || !slot.pod_uid.empty()) continue;
    for (const auto& [resource, amount] : slot.size) {
      holdings[resource].held += amount;
      holdings[resource].claimed += std::min(amount, status.usage[i].claimed[resource]);
    }
  }
  if (status.booking && !status.booking->nodes.empty()) {
    for (const auto& [resource, amount] : status.booking->terms.size) {
      holdings[resource].booked = amount * std::ssize(status.booking->nodes);
    }
  }
  for (const auto& [resource, amount] : status.lent) holdings[resource].lent = amount;
  for (Holding& it : holdings | std::views::values) {
    it.idle = std::max<int64_t>(it.held - it.claimed - it.lent, 0);
  }
  return holdings;
}

void Gauges::Count(const api::Reservation& reservation, int64_t sign) {
  for (const auto& [resource, holding] : HoldingsOf(reservation.status)) {
    Holding& totals = totals_[{reservation.meta.ns, resource}];
    for (const auto part :
         {&Holding::held, &Holding::claimed, &Holding::idle, &Holding::booked, &Holding::lent}) {
      totals.*part += sign * holding.*part;
    }
    Show(reservation.meta.ns, resource);
  }
}

void Gauges::Show(const std::string& ns, const std::string& resource) {
  const Holding totals = totals_.at({ns, resource});
  const kube::Metrics::Labels labels = {{"namespace", ns}, {"resource", resource}};
  const auto show = [&](const char* name, const char* help, int64_t amount, bool stays) {
    const double unit = resource == api::kCpu ? 1000 : 1;
    metrics_.Gauge(name, help, labels).Set(static_cast<double>(amount) / unit);
    if (!stays) metrics_.RemoveGauge(name, help, labels);
  };
  const bool holds = totals.held != 0;
  const bool has_any = totals != Holding();
  show("berth_reservation_held", "What slots hold, in cores, bytes or units.", totals.held, holds);
  show("berth_reservation_claimed", "The part of what is held that owners use.", totals.claimed,
       holds);
  show("berth_reservation_idle", "The part of what is held that no pod uses.", totals.idle, holds);
  show("berth_reservation_booked", "What is booked for slots that have yet to open.", totals.booked,
       has_any);
  show("berth_reservation_lent", "The part of what is held or booked that borrowers use.",
       totals.lent, has_any);
  if (!has_any) totals_.erase({ns, resource});
}

}  // namespace berth::reservation

#include "controllers/reservation/gauges.h"

#include <tuple>

namespace berth::reservation {

Holding HoldingOf(const api::Reservation::Status& status) {
  Holding holding;
  for (size_t i = 0; i < status.slots.size(); ++i) {
    const api::Reservation::Slot& slot = status.slots[i];
    if (slot.gathering || !slot.pod_uid.empty()) continue;
    holding.held += slot.size;
    holding.idle += slot.size.Without(status.usage[i].claimed);
  }
  return holding;
}

void Gauges::Count(const api::Reservation& reservation, int64_t sign) {
  const auto [held, idle] = HoldingOf(reservation.status);
  for (const auto& [resource, amount] : held) {
    Totals& totals = totals_[{reservation.meta.ns, resource}];
    totals.held += sign * amount;
    totals.idle += sign * idle[resource];
    Show(reservation.meta.ns, resource);
  }
}

void Gauges::Show(const std::string& ns, const std::string& resource) {
  const auto [held, idle] = totals_.at({ns, resource});
  const kube::Metrics::Labels labels = {{"namespace", ns}, {"resource", resource}};
  const double unit = resource == api::kCpu ? 1000 : 1;
  for (const auto& [name, help, amount] : {
           std::tuple("berth_reservation_held", "What slots hold, in cores, bytes or units.", held),
           {"berth_reservation_claimed", "The part of what is held that pods use.", held - idle},
           {"berth_reservation_idle", "The part of what is held that no pod uses.", idle},
       }) {
    metrics_.Gauge(name, help, labels).Set(static_cast<double>(amount) / unit);
    if (held == 0) metrics_.RemoveGauge(name, help, labels);
  }
  if (held == 0) totals_.erase({ns, resource});
}

}  // namespace berth::reservation

#include "controllers/reservation/readiness_gauges.h"

#include <algorithm>

namespace berth::reservation {
namespace {

struct Series {
  std::string name;
  std::string help;
  kube::Metrics::Labels labels;
  int64_t value = 0;
};

// It was answered no, and so has nothing to be Ready with. That is not so of one that has slots.
bool WasRefused(const api::Reservation::Status& status) {
  const api::Condition* booked = api::FindCondition(status.conditions, api::kBooked);
  return booked != nullptr && booked->status == "False" && status.slots.empty();
}

std::vector<Series> SeriesOf(const api::Reservation* it) {
  if (it == nullptr || api::IsFinal(it->status.phase)) return {};
  const api::Condition* ready = api::FindCondition(it->status.conditions, "Ready");
  const kube::Metrics::Labels labels = {{"namespace", it->meta.ns}, {"name", it->meta.name}};
  std::vector<Series> all = {{"berth_reservation_ready",
                              "1 if the Reservation is Ready and otherwise 0, with the reason.",
                              labels, ready != nullptr && ready->IsTrue() ? 1 : 0}};
  all[0].labels["reason"] = ready != nullptr ? ready->reason : "Unseen";

  const bool is_upcoming = ready != nullptr ? it->status.phase == api::Reservation::Phase::kUpcoming
                                            : it->Start() > it->meta.created;
  if (WasRefused(it->status)) {
    all[0].labels["reason"] = "NotBooked";
    return all;
  }
  if (is_upcoming && it->status.booking) all[0].labels["reason"] = "Upcoming";
  if (is_upcoming) return all;
  if (it->status.booking) {
    all.push_back({"berth_booking_ready",
                   "1 if a booked window that has opened is Ready, and otherwise 0.", labels,
                   all[0].value});
  }
  const int64_t count = it->status.booking ? it->status.booking->terms.count : it->spec.count;
  // `claimed` also counts a Pool's slots in use, which are among those held. They name no pod.
  const int64_t spent = std::min<int64_t>(
      it->status.claimed, std::ranges::count_if(it->status.slots, [](const auto& slot) {
        return !slot.pod_uid.empty();
      }));
  all.push_back({"berth_reservation_slots_short", "Slots that are neither held nor spent.", labels,
                 std::max<int64_t>(count - it->status.held - spent, 0)});
  return all;
}

}  // namespace

// What stays is never removed in between, or a scrape could miss it.
void ShowReadiness(const api::Reservation* old, const api::Reservation* now,
                   kube::Metrics& metrics) {
  const std::vector<Series> current = SeriesOf(now);
  for (const Series& it : current) {
    metrics.Gauge(it.name, it.help, it.labels).Set(static_cast<double>(it.value));
  }
  for (const Series& it : SeriesOf(old)) {
    const bool stays = std::ranges::any_of(current, [&](const Series& other) {
      return other.name == it.name && other.labels == it.labels;
    });
    if (!stays) metrics.RemoveGauge(it.name, it.help, it.labels);
  }
}

}  // namespace berth::reservation

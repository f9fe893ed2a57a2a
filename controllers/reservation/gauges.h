#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "api/reservation.h"
#include "kube/runtime/metrics.h"

namespace berth::reservation {

// What slots hold, and the part of it that no pod uses. A Once slot ends with its claim.
struct Holding {
  api::Resources held;
  api::Resources idle;
};
Holding HoldingOf(const api::Reservation::Status& status);

// How much each namespace holds, and how much of that pods use, as the stored statuses say.
class Gauges {
 public:
  explicit Gauges(kube::Metrics& metrics) : metrics_(metrics) {}

  // Adds the Reservation to the totals, or with -1 takes it out.
  void Count(const api::Reservation& reservation, int64_t sign);

 private:
  struct Totals {
    int64_t held = 0;
    int64_t idle = 0;
  };

  void Show(const std::string& ns, const std::string& resource);

  kube::Metrics& metrics_;
  std::map<std::pair<std::string, std::string>, Totals> totals_;  // By namespace and resource.
};

}  // namespace berth::reservation

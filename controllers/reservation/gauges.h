#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "api/reservation.h"
#include "kube/runtime/metrics.h"

namespace berth::reservation {

// What a Reservation has of one resource.
struct Holding {
  int64_t held = 0;     // By its slots. A Once slot ends with its claim.
  int64_t claimed = 0;  // Of that, by owners.
  int64_t idle = 0;     // Of that, by neither owners nor borrowers.
  int64_t booked = 0;   // For slots that have yet to open.
  int64_t lent = 0;     // Of what is held or booked.

  bool operator==(const Holding&) const = default;
};
std::map<std::string, Holding> HoldingsOf(const api::Reservation::Status& status);

// How much each namespace holds, books and lends, as the stored statuses say.
class Gauges {
 public:
  explicit Gauges(kube::Metrics& metrics) : metrics_(metrics) {}

  // Adds the Reservation to the totals, or with -1 takes it out.
  void Count(const api::Reservation& reservation, int64_t sign);

 private:
  void Show(const std::string& ns, const std::string& resource);

  kube::Metrics& metrics_;
  std::map<std::pair<std::string, std::string>, Holding> totals_;  // By namespace and resource.
};

}  // namespace berth::reservation

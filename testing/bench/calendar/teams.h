#pragma once

#include <set>
#include <string>

#include "testing/bench/calendar/arrivals.h"
#include "testing/bench/calendar/model_cluster.h"

namespace berth::scheduler::bench {

// Those who book. A team that is refused leaves its request to be judged again, and withdraws it if
// it has had no yes by a minute before the start.
class Teams : public ModelCluster::Watcher {
 public:
  struct Outcome {
    int64_t booked = 0;  // Those that were ever told yes.
    int64_t late = 0;    // Of those: not Ready at their start.
    double booked_gpu_hours = 0;
    Duration longest_wait{};  // Of an owner, from its creation until it was bound or left.
  };

  // The bookings must outlive it.
  Teams(ModelCluster& cluster, const std::vector<Arrivals::Booking>& bookings, bool lend);

  void OnPod(const api::Pod* before, const api::Pod* after, Time now) override;
  void OnStatus(const api::Reservation& reservation, Time now) override;

  const Outcome& outcome() const { return outcome_; }

 private:
  void Ask(const std::string& name, const Arrivals::Booking& booking);
  void GetReady(const std::string& name, const Arrivals::Booking& booking);

  ModelCluster& cluster_;
  bool lend_;
  std::set<std::string> told_yes_;
  Outcome outcome_;
};

}  // namespace berth::scheduler::bench

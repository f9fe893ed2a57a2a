#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scheduler/reservations/calendar/timeline.h"
#include "scheduler/reservations/quota_use.h"

namespace berth::scheduler {

// A namespace's quotas and policies, over time.
class WindowLimits {
 public:
  using Terms = api::Reservation::Booking::Terms;

  // What the hold may book beside all other bookings. Holds that aren't firm count only against
  // something new, as they give way to a promise.
  static WindowLimits For(const Cluster& cluster, const Hold& hold, bool is_new, Time now);

  // The bookings that have lost their place within the limits, to pods or to those ranked first.
  static std::vector<Hold*> Offenders(Cluster& cluster, const std::string& ns, Time now);

  // `terms` must be those of the hold's spec().
  std::optional<Hold::Problem> WhyNot(const Hold& hold, const Terms& terms) const;

  // Booked room is kept from lasting pods from today on. So windows that don't overlap must still
  // share their nodes, with each other or with other namespaces' bookings, to stay within a limit.
  std::optional<Hold::Problem> WhyNotOn(const std::vector<std::string>& nodes, const Hold& hold,
                                        Window window) const;

  // When a window of this length could start.
  std::vector<Window> Openings(const Hold& hold, std::optional<Duration> length) const;

 private:
  // Each is a column of the timeline.
  struct Limit {
    Hold::Problem why;
    std::string resource;
    std::optional<QuotaUse::Budget> budget;  // None for a policy.
    int64_t most = 0;
  };

  WindowLimits(const Cluster& cluster, const Hold& any, Time now);

  void AddPods(const std::string& ns);
  static bool Counts(const Limit& limit, const Hold& hold) {
    return !limit.budget || limit.budget->Counts(hold);
  }
  void AddSlots(const Hold& hold);
  void AddBooking(const Hold& hold);
  Amounts CostOf(const Hold& hold, int64_t slots) const;
  std::optional<Hold::Problem> WhyNot(const Hold& hold, const Terms& terms, int64_t slots) const;

  const Cluster& cluster_;
  Time now_;
  std::vector<Limit> limits_;
  Timeline use_{{.from = now_}};
};

}  // namespace berth::scheduler

#pragma once

#include <optional>
#include <random>
#include <vector>

#include "scheduler/framework/decision.h"
#include "scheduler/framework/profile.h"
#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/slot_verification.h"

namespace berth::scheduler {

// Tells the Reservations that aren't firm, and lack room, whether other Reservations are the cause.
//
// It goes through them in rounds, by rank, and pencils in where each is likely to go. That decides
// nothing, so it takes its time.
class Overbooking {
 public:
  explicit Overbooking(Cluster& cluster) : cluster_(cluster) {}

  void OnReview(Hold& hold);
  void OnAnyChange() { has_anything_changed_ = true; }

  std::optional<Time> NextDue() const;
  void Step(const Profile& profile, Time now, Decisions& decisions);

 private:
  std::string WhyOverbooked(const Hold& hold, const Profile& profile, Time now);

  Cluster& cluster_;
  std::minstd_rand random_;
  std::set<std::pair<std::string, std::string>> wanting_;  // Namespaces and UIDs.
  std::set<HoldRank> round_;
  Outlook::Pencilled pencilled_;
  bool has_anything_changed_ = false;
  Time not_before_;
  int64_t nodes_in_burst_ = 0;
};

}  // namespace berth::scheduler

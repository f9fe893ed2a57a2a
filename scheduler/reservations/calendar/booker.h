#pragma once

#include <optional>
#include <random>

#include "scheduler/reservations/calendar/window_planner.h"

namespace berth::scheduler {

// Answers a firm Reservation, and keeps its booking whole. It leaves what it has to say in the
// hold's `answer`.
class Booker {
 public:
  Booker(Cluster& cluster, const Profile& profile, Hold& hold, std::minstd_rand& random, Time now)
      : cluster_(cluster), profile_(profile), hold_(hold), random_(random), now_(now) {}

  // Books what the spec asks for, if that differs from what is booked and there is room.
  void Answer();

  // For a hold without a booking: books what the spec asks for, but that much later, or says why
  // not.
  std::optional<Hold::Problem> Propose(Duration delay);

  // The first few delays after which there may be room.
  std::vector<Duration> LikelyDelays(const api::Reservation::Booking::Terms& wish);

  // Finds other nodes for the slots that have lost theirs, or takes the promise back.
  void Repair();

  // Moves the slots whose nodes are not free in time, if others are.
  void MoveLateSlots();

 private:
  using Terms = api::Reservation::Booking::Terms;

  Outlook OutlookOn(const Terms& terms) const;
  WindowPlan PlanGently(Outlook outlook);
  std::optional<Hold::Problem> TryToBook(const Terms& wish);
  Hold::Problem WhyNoRoom(const Terms& terms, const WindowPlan& plan) const;
  std::string WhatKeepDoes(const Terms& wish);
  std::optional<Time> EarliestStart(const Terms& wish);
  void Commit(const Terms& terms, std::vector<std::string> nodes);
  void GiveUp(Hold::Problem why);

  Cluster& cluster_;
  const Profile& profile_;
  Hold& hold_;
  std::minstd_rand& random_;
  Time now_;
};

// Has the hold's booking and its end follow its spec, as far as the promises to others allow.
void ReviseWindow(Cluster& cluster, const Profile& profile, Hold& hold, std::minstd_rand& random,
                  Time now);

}  // namespace berth::scheduler

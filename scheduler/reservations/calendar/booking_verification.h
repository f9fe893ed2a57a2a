#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "scheduler/framework/cluster.h"
#include "scheduler/framework/decision.h"
#include "scheduler/framework/profile.h"
#include "scheduler/reservations/hold.h"

namespace berth::scheduler {

// Whether the bookings on a node can still be kept there.
struct BookingsVerdict {
  // The first that must look for another node. The others are judged once it has.
  Hold* broken = nullptr;
  std::vector<Hold*> late;           // Their time has come, and they may have room by now.
  std::vector<Preempt> preemptions;  // That must begin now to be over in time.
  std::optional<Time> holds_until;
};

BookingsVerdict VerifyBookingsOn(Cluster& cluster, const Profile& profile, const std::string& node,
                                 std::minstd_rand& random, Time now);

// Its slots on the node open only afterwards, as the victims may be in the way of a later window.
bool HasYetToPreempt(Cluster& cluster, const Profile& profile, const Hold& hold, NodeIndex node,
                     Time now);

}  // namespace berth::scheduler

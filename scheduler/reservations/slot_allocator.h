#pragma once

#include <optional>
#include <random>

#include "scheduler/reservations/slot_mover.h"

namespace berth::scheduler {

// Brings one Reservation's slots to the number and size that its spec wants and its terms allow.
class SlotAllocator {
 public:
  SlotAllocator(Cluster& cluster, const Profile& profile, Hold& hold, std::minstd_rand& random,
                Time now)
      : cluster_(cluster),
        profile_(profile),
        hold_(hold),
        planner_(cluster, profile, hold, random, now),
        now_(now) {}

  // Leaves in the hold's remarks what it could not do.
  Allocation Run();

  // Only has its undersized slots on the node take what is free there.
  void RegrowOn(NodeIndex node);

 private:
  void DropSurplus();
  void RetryEviction();
  void GiveUpUnsuitable();
  std::optional<Hold::Problem> Fill(Allowance& allowance);
  Hold::Problem Shortfall(int64_t lacking, const Plan& plan) const;
  Hold::Problem WhyGathering() const;
  std::optional<Hold::Problem> WhyUnsound(const std::string& rejections) const;
  int64_t CountHelpedByNodes() const;
  Allowance AllowanceNow() const;

  Cluster& cluster_;
  const Profile& profile_;
  Hold& hold_;
  Planner planner_;
  Time now_;
  Allocation outcome_;
};

// Whether the hold has any slot to place, to grow, to move or to gather for.
bool WantsRoom(const Hold& hold);

// When the next of its slots stops waiting for its node to suit again.
std::optional<Time> EndOfPatience(const Cluster& cluster, const Hold& hold);

}  // namespace berth::scheduler

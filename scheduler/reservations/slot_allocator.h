#pragma once

#include <optional>
#include <random>
#include <set>

#include "scheduler/reservations/allowance.h"
#include "scheduler/reservations/planner.h"

namespace berth::scheduler {

// Brings one Reservation's slots to the number and size that its spec wants and its terms allow.
class SlotAllocator {
 public:
  struct Outcome {
    std::vector<Preempt> preemptions;
    std::set<const Hold*> displaced;
    std::set<std::string> gathering_on;  // Nodes whose free room has yet to be shared out.
    std::optional<Amounts> wants;        // What a node must have free to be worth another try.
  };

  SlotAllocator(Cluster& cluster, const Profile& profile, Hold& hold, std::minstd_rand& random,
                Time now)
      : cluster_(cluster),
        profile_(profile),
        hold_(hold),
        planner_(cluster, profile, hold, random, now),
        now_(now) {}

  // Leaves in the hold's remarks what it could not do.
  Outcome Run();

 private:
  void DropSurplus();
  void RetryEviction();
  void MoveGatherers();
  std::optional<Hold::Problem> Grow(Allowance& allowance);
  std::optional<Hold::Problem> Fill(Allowance& allowance);
  void Carry(const Plan& plan);
  Hold::Problem Shortfall(int64_t lacking, const Plan& plan) const;
  Hold::Problem WhyGathering() const;
  Allowance AllowanceNow() const;

  Cluster& cluster_;
  const Profile& profile_;
  Hold& hold_;
  Planner planner_;
  Time now_;
  Outcome outcome_;
};

// Whether the hold has any slot to place, to grow or to gather for.
bool WantsRoom(const Hold& hold);

}  // namespace berth::scheduler

#pragma once

#include <functional>
#include <list>

#include "testing/simulation/replica.h"
#include "testing/simulation/simulation.h"
#include "testing/simulation/step_checks.h"

namespace berth::scheduler::simulation {

// Two replicas of Berth in a world, and the passing of time there. Every step is checked, and
// nothing more happens once a check has failed.
class Stage {
 public:
  Stage(World& world, Totals& totals);

  void Pass(Duration time);
  void FailOver(Duration without_a_leader);

  Replica& leader() const { return *leader_; }
  Replica& standby() const { return *standby_; }
  Time EngineDue() const;  // By the world's clock.

  Result<> verdict;
  std::function<void()> on_lull;  // Berth has nothing to do now, and no message is on its way.

 private:
  void Step();
  void Count(const Decision& decision);

  World& world_;
  Timeline& timeline_;
  Totals& totals_;
  ClaimRegister claims_{world_.store};
  std::list<Replica> replicas_;
  Replica* leader_ = nullptr;
  Replica* standby_ = nullptr;
  bool is_led_ = true;
  int steps_ = 0;
};

}  // namespace berth::scheduler::simulation

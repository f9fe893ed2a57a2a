#pragma once

#include <string>

#include "testing/simulation/world.h"

namespace berth::scheduler::simulation {

// The users of a calendar: teams that book and change their minds, batch work that fills the gaps,
// and admins who take nodes away.
class Planners {
 public:
  explicit Planners(World& world);  // Makes the first nodes.

  void DoSomething();

 private:
  void Book();
  void Reserve();
  void Edit();
  void Cancel();
  void AddOwner();
  void AddShortPod();
  void AddBorrower();
  void AddLastingPod();
  void EndPod();
  void AddNode();
  void LoseNode();

  api::Reservation AnyWindow();
  api::Pod AnyWork(std::string_view stem);

  World& world_;
  Store& store_;
  Dice& dice_;
  int names_ = 0;
};

inline constexpr Duration kLongestGrace = std::chrono::seconds(30);

}  // namespace berth::scheduler::simulation

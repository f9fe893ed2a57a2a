#pragma once

#include <string>

#include "testing/simulation/world.h"

namespace berth::scheduler::simulation {

// Those who make, change and delete objects: people and workload controllers.
class Users {
 public:
  explicit Users(World& world);  // Makes the first nodes.

  void DoSomething();

 private:
  void AddPod();
  void AddGang();
  void AddGroup();
  void AddPodThatAsksForAHold();
  void AddReplica();
  void AddForeignPod();
  void EditPod();
  void TerminatePod();
  void FinishPod();
  void SetReservation();
  void DeleteReservation();
  void SetNode();
  void DeleteNode();
  void EvictShieldPod();
  void ScaleReplicaSet();
  void ChangeTerms();
  void ChangeQuota();

  std::string NewName(std::string_view stem) { return fmt::format("{}-{}", stem, ++names_); }

  World& world_;
  Store& store_;
  Dice& dice_;
  int names_ = 0;
};

}  // namespace berth::scheduler::simulation

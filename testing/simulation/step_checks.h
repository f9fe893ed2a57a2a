#pragma once

#include <map>
#include <set>
#include <string>

#include "base/result.h"
#include "testing/simulation/replica.h"

// What must hold after every step, whatever the faults. A failure starts with its check's name.
namespace berth::scheduler::simulation {

// Judges the decisions of one step, once the executor has started on them.
//
// A leader answers for all that its watches have shown it and all that it has sent, whether that
// has landed or not. It doesn't answer for what others did that has yet to reach it.
Result<> CheckDecisions(const World& world, Replica& leader, const Decisions& decisions);

// Compares the sums and indexes that the leader keeps up to date with ones that are made afresh.
Result<> CheckCounts(Cluster& cluster);

// Sees every Binding land, under whichever leader, and checks that no Once slot gets two.
class ClaimRegister {
 public:
  explicit ClaimRegister(Store& store);
  ClaimRegister(const ClaimRegister&) = delete;
  ClaimRegister& operator=(const ClaimRegister&) = delete;

  const Result<>& verdict() const { return verdict_; }

 private:
  void Enter(const api::Pod& pod);

  std::set<std::string> once_uids_;
  std::multimap<std::string, api::ObjectMeta> pods_by_claim_;
  Result<> verdict_;
};

}  // namespace berth::scheduler::simulation

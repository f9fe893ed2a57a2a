#pragma once

#include <cstdint>
#include <vector>

#include "api/spec_pool.h"
#include "scheduler/engine.h"
#include "scheduler/reservations/reservations.h"
#include "testing/decisions.h"

namespace berth::scheduler::bench {

// An engine with the built-in profile, in a cluster that carries out each decision at once.
class Testbed {
 public:
  Testbed();

  void Add(api::Pod pod);
  template <typename T>
  void Add(T object) {
    engine_.Apply(std::make_shared<const T>(std::move(object)));
  }

  void Remove(const api::Node& node) { engine_.Remove(node); }

  // Steps the engine until it has nothing to do now. Victims terminate until Reap.
  void Settle();
  void Reap();

  // Each call moves the clock as a cluster that takes 1,000 pods a second would.
  void Schedule(api::Pod pod);

  // Moves the clock, and settles.
  void Wait(Duration time);

  int64_t bound() const { return bound_; }
  int64_t CountSlots() const;

 private:
  void Carry(const Bind& bind);
  void Carry(const Preempt& preemption);
  void Carry(const StartGathering& gathering);
  void Carry(const auto& /*report*/) {}

  api::SpecPool specs_;
  Engine engine_;
  Time now_;
  std::vector<PodPtr> victims_;
  int64_t bound_ = 0;
};

}  // namespace berth::scheduler::bench

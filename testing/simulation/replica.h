#pragma once

#include "scheduler/engine.h"
#include "testing/simulation/executor.h"
#include "testing/simulation/watch.h"

namespace berth::scheduler::simulation {

// The built-in profile's engine, with shields as the world has them.
std::unique_ptr<Engine> NewEngine(const World& world);

// One process of Berth. It starts as a standby, and must outlast the run, even once stopped.
class Replica {
 public:
  explicit Replica(World& world);

  void Lead();  // Its caches catch up first.
  void Stop();

  Engine& engine() { return *engine_; }
  const Watches& watches() const { return watches_; }
  Time last_event() const { return last_event_; }  // Its latest event, or when it began to lead.
  Executor& executor() { return executor_; }

 private:
  World& world_;
  std::unique_ptr<Engine> engine_;
  Watches watches_;
  Executor executor_;
  Time last_event_;
  bool leads_ = false;
};

}  // namespace berth::scheduler::simulation

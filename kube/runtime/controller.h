#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/clock.h"
#include "base/result.h"
#include "kube/http/task_group.h"
#include "kube/runtime/metrics.h"
#include "kube/runtime/work_queue.h"

namespace berth::kube {

// When to reconcile a key again even if nothing changes: `co_return kDone;`, or a time.
using Requeue = std::optional<Time>;
inline constexpr Requeue kDone;

// Reconciles keys, several at a time but never one key twice at once. A failure is logged and
// tried again with back-off.
class Controller {
 public:
  // Reads the current state, and moves it towards the desired one. Pass a lambda that only calls
  // a coroutine: `[this](std::string key) { return Reconcile(std::move(key)); }`.
  using Reconciler = std::function<Task<Result<Requeue>>(std::string key)>;

  // `name` appears in logs and metrics.
  Controller(Loop& loop, Metrics& metrics, std::string name, int workers, Reconciler reconcile);

  // Both may be called before Run.
  void Enqueue(const std::string& key) { EnqueueAt(key, Now()); }
  void EnqueueAt(const std::string& key, Time due);

  // Runs until it is cancelled.
  Task<> Run();

 private:
  Task<> Dispatch();
  Task<> Work(std::string key);

  std::string name_;
  int idle_workers_;
  Reconciler reconcile_;
  prometheus::Counter& successes_;
  prometheus::Counter& failures_;
  prometheus::Histogram& seconds_;
  prometheus::Gauge& depth_;
  WorkQueue queue_;
  Signal changed_;
  TaskGroup tasks_;
};

}  // namespace berth::kube

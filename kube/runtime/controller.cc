#include "kube/runtime/controller.h"

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "kube/client/client.h"

namespace berth::kube {
namespace {

prometheus::Counter& Reconciles(Metrics& metrics, const std::string& name, const char* result) {
  return metrics.Counter("berth_reconciles_total", "Reconciles, by controller and result.",
                         {{"controller", name}, {"result", result}});
}

}  // namespace

Controller::Controller(Loop& loop, Metrics& metrics, std::string name, int workers,
                       Reconciler reconcile)
    : name_(std::move(name)),
      idle_workers_(workers),
      reconcile_(std::move(reconcile)),
      successes_(Reconciles(metrics, name_, "success")),
      failures_(Reconciles(metrics, name_, "error")),
      seconds_(metrics.Histogram("berth_reconcile_duration_seconds", "How long a reconcile took.",
                                 {{"controller", name_}})),
      depth_(metrics.Gauge("berth_work_queue_depth", "Keys queued, for now or for later.",
                           {{"controller", name_}})),
      tasks_(loop) {}

void Controller::EnqueueAt(const std::string& key, Time due) {
  queue_.Add(key, due);
  changed_.Notify();
}

Task<> Controller::Run() {
  tasks_.Spawn(Dispatch());
  co_await tasks_.Join();
}

Task<> Controller::Dispatch() {
  while (true) {
    while (idle_workers_ > 0) {
      std::optional<std::string> key = queue_.Take(Now());
      if (!key) break;
      --idle_workers_;
      tasks_.Spawn(Work(std::move(*key)));
    }
    depth_.Set(static_cast<double>(queue_.size()));
    const std::optional<Time> next = idle_workers_ > 0 ? queue_.NextDue() : std::nullopt;
    co_await changed_.WaitUntil(next);
  }
}

Task<> Controller::Work(std::string key) {
  const Time start = Now();
  const Result<Requeue> outcome = co_await reconcile_(key);
  seconds_.Observe(Seconds(Now() - start));
  if (outcome) {
    successes_.Increment();
    queue_.Succeeded(key);
    if (*outcome) queue_.Add(key, **outcome);
  } else {
    failures_.Increment();
    // A conflict only means that our cache was a moment behind.
    spdlog::log(outcome.error().code == kConflict ? spdlog::level::debug : spdlog::level::warn,
                "{} {}: {}; will try again", name_, Printable(key), outcome.error().message);
    queue_.Failed(key, Now());
  }
  ++idle_workers_;
  changed_.Notify();
}

}  // namespace berth::kube

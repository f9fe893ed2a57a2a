#pragma once

#include <functional>
#include <list>
#include <map>
#include <typeindex>

#include "api/codec/pod.h"
#include "api/spec_pool.h"
#include "journal/sink.h"
#include "kube/runtime/manager.h"
#include "scheduler/driver/extender_client.h"
#include "scheduler/driver/pod_reporter.h"
#include "scheduler/driver/scheduler_metrics.h"
#include "scheduler/engine.h"

namespace berth::scheduler {

// Runs the engine against a live cluster. Every replica feeds it, so that a standby is ready to
// take over; only the leader steps it and carries out its decisions.
class Driver {
 public:
  // Registers with `manager`, and must outlive its Run. `watches` are those of the engine's
  // plugins.
  Driver(kube::Manager& manager, Engine& engine, const std::vector<Watch>& watches,
         ExtenderClient& extenders, journal::Sink& sink);

  Engine& engine() { return engine_; }
  kube::Informer<api::Pod>& pods() { return pods_; }  // All that have not finished.

  // Whoever tells the engine something calls this afterwards.
  void Wake() { woken_.Notify(); }

  // Gives the engine every change in the informer.
  template <typename T>
  void Feed(kube::Informer<T>& informer) {
    informer.OnChange([this](const auto& old, const auto& now) {
      if (!now) {
        engine_.Remove(*old);
      } else if constexpr (std::is_same_v<T, api::Pod>) {
        engine_.Apply(now, Now());
      } else if constexpr (std::is_same_v<T, AnyObject>) {
        engine_.Apply(*now);
      } else {
        engine_.Apply(now);
      }
      Wake();
    });
  }

  // Has `handler` carry out the decisions of one type. If it is a coroutine, that runs as a task of
  // the leader's, and the engine is woken at its end.
  template <typename Owner, typename T, typename Outcome>
  void Handle(Owner* owner, Outcome (Owner::*handler)(T)) {
    using Type = std::remove_cvref_t<T>;
    handlers_[typeid(Type)] = [=, this](Decision& decision) {
      if constexpr (std::is_void_v<Outcome>) {
        (owner->*handler)(std::move(*decision.As<Type>()));
      } else {
        static_assert(!std::is_reference_v<T>, "a coroutine outlives the decision");
        tasks_.Spawn(WakeAfter((owner->*handler)(std::move(*decision.As<Type>()))));
      }
    };
  }

 private:
  kube::Task<> Lead();
  kube::Task<> Decide();
  kube::Task<> WakeAfter(kube::Task<> task);
  kube::Task<> SendQuestions(AskExtenders ask);
  kube::Task<> SendBinding(Bind bind);
  kube::Task<> SendPatches(PatchObjects request);
  kube::Task<> SendEvictions(Preempt preemption);
  void Report(ReportUnscheduled report);

  kube::Manager& manager_;
  Engine& engine_;
  ExtenderClient& extenders_;
  journal::Sink& journal_;
  kube::Signal woken_;
  api::SpecPool specs_;
  kube::Informer<api::Pod> pods_;
  std::list<kube::Informer<AnyObject>> watched_;
  PodReporter reporter_;
  SchedulerMetrics metrics_;
  std::map<std::type_index, std::function<void(Decision&)>> handlers_;
  kube::TaskGroup tasks_;
};

}  // namespace berth::scheduler

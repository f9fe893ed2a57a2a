#include "scheduler/driver/driver.h"

#include <spdlog/spdlog.h>

#include "api/codec/node.h"
#include "api/codec/workload.h"
#include "scheduler/driver/binding.h"

namespace berth::scheduler {

Driver::Driver(kube::Manager& manager, Engine& engine, kube::Signal& fed,
               std::function<void(const std::string&)> store_reservation)
    : manager_(manager),
      engine_(engine),
      fed_(fed),
      store_reservation_(std::move(store_reservation)),
      pods_(manager.client(), {.fields = "status.phase!=Succeeded,status.phase!=Failed"}),
      reporter_(manager, pods_),
      metrics_(manager.metrics()),
      tasks_(manager.loop()) {
  Subscribe();
  manager.AddCache(pods_);
  manager.WhileLeading(Lead());
}

template <typename T, typename Apply, typename Remove>
void Driver::Feed(kube::Informer<T>& informer, Apply apply, Remove remove) {
  informer.OnChange([=, this](const auto& old, const auto& now) {
    now ? apply(now) : remove(*old);
    fed_.Notify();
  });
}

void Driver::Subscribe() {
  const auto remove = [this](const auto& object) { engine_.Remove(object); };
  Feed(pods_, [this](const PodPtr& pod) { engine_.Apply(pod, Now()); }, remove);
  Feed(manager_.Shared<api::Node>(), [this](const NodePtr& node) { engine_.Apply(node); }, remove);

  const auto apply_workload = [this](const auto& it) { engine_.ApplyWorkload(it->meta); };
  const auto remove_workload = [this](const auto& it) { engine_.RemoveWorkload(it.meta); };
  Feed(manager_.Shared<api::ReplicaSet>(), apply_workload, remove_workload);
  Feed(manager_.Shared<api::Job>(), apply_workload, remove_workload);
}

kube::Task<> Driver::Lead() {
  tasks_.Spawn(reporter_.Run());
  tasks_.Spawn(Decide());
  co_await tasks_.Join();
}

kube::Task<> Driver::Decide() {
  // Watches and replies share the loop, so it is given back this often.
  constexpr Duration kSlice = std::chrono::milliseconds(2);
  const auto is_due = [this](Time now) { return engine_.NextDue().value_or(Time::max()) <= now; };
  while (true) {
    const Time start = Now();
    for (Time now = start; is_due(now) && now - start < kSlice; now = Now()) {
      for (Decision& decision : engine_.Step(now)) {
        std::visit([this](auto& it) { Carry(std::move(it)); }, decision);
      }
    }
    metrics_.Show(engine_);
    if (is_due(Now())) {
      co_await kube::Yield();
    } else {
      co_await fed_.WaitUntil(engine_.NextDue());
    }
  }
}

void Driver::Carry(Bind bind) { tasks_.Spawn(SendBinding(std::move(bind))); }

void Driver::Carry(ReportUnscheduled report) {
  const api::Pod& pod = *report.pod;
  spdlog::debug("pod {} is pending: {}", pod.meta.Key(), report.condition.message);
  metrics_.CountRefusal(pod, report.condition.reason, Now() - report.attempt.started);
  reporter_.Report(std::move(report));
}

kube::Task<> Driver::SendBinding(Bind bind) {
  const Result<> outcome = co_await PostBinding(&manager_.client(), &bind);
  const api::Pod& pod = *bind.pod;
  if (outcome) {
    spdlog::debug("pod {} is bound to {}", pod.meta.Key(), bind.node);
    engine_.BindSucceeded(pod.meta.uid);
    metrics_.CountBinding(pod, bind.attempt, Now());
    manager_.events().Record(
        api::Pod::kKind, pod.meta,
        {.reason = "Scheduled",
         .action = "Binding",
         .note = fmt::format("Successfully assigned {} to {}", pod.meta.Key(), bind.node),
         .controller = pod.spec.scheduler_name});
  } else {
    engine_.BindFailed(pod.meta.uid, outcome.error().message, Now());
  }
  fed_.Notify();
}

}  // namespace berth::scheduler

#include "scheduler/driver/driver.h"

#include <spdlog/spdlog.h>

#include "api/codec/node.h"
#include "api/codec/workload.h"
#include "scheduler/driver/binding.h"
#include "scheduler/driver/eviction.h"
#include "scheduler/driver/journal_entries.h"
#include "scheduler/write_rules.h"

namespace berth::scheduler {

Driver::Driver(kube::Manager& manager, Engine& engine, const std::vector<Watch>& watches,
               ExtenderClient& extenders, journal::Sink& sink)
    : manager_(manager),
      engine_(engine),
      extenders_(extenders),
      journal_(sink),
      pods_(manager.client(), {.fields = "status.phase!=Succeeded,status.phase!=Failed"}),
      reporter_(manager, pods_),
      metrics_(manager.metrics()),
      tasks_(manager.loop()) {
  manager.OnServerVersion([this](const api::ServerVersion& version) { engine_.Apply(version); });
  pods_.OnDecoded([this](api::Pod& pod) { specs_.Share(pod); });
  Feed(pods_);
  manager.AddCache(pods_);
  Feed(manager.Shared<api::Node>());
  CommonKinds::ForEach([&]<typename T>() { Feed(manager.Shared<T>()); });
  for (const Watch& watch : watches) {
    Feed(watched_.emplace_back(manager.client(), watch.kind, watch.decode));
    manager.AddCache(watched_.back());
  }
  Handle(this, &Driver::SendQuestions);
  Handle(this, &Driver::SendBinding);
  Handle(this, &Driver::SendPatches);
  Handle(this, &Driver::SendEvictions);
  Handle(this, &Driver::Report);
  manager.WhileLeading(Lead());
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
      for (Decision& decision : engine_.Step(now)) handlers_.at(decision.type())(decision);
    }
    metrics_.Show(engine_);
    if (is_due(Now())) {
      co_await kube::Yield();
    } else {
      co_await woken_.WaitUntil(engine_.NextDue());
    }
  }
}

kube::Task<> Driver::WakeAfter(kube::Task<> task) {
  co_await std::move(task);
  Wake();
}

kube::Task<> Driver::SendQuestions(AskExtenders ask) {
  ExtenderAnswers answers;
  for (const ExtenderQuestion& question : ask.questions) {
    answers.push_back(co_await extenders_.Ask(&question));
  }
  engine_.Answer(ask, answers, Now());
}

kube::Task<> Driver::SendBinding(Bind bind) {
  std::optional<Result<>> outcome = co_await extenders_.Bind(&bind);
  if (!outcome) outcome = co_await PostBinding(&manager_.client(), &bind);
  const api::Pod& pod = *bind.pod;
  if (!*outcome) {
    engine_.BindFailed(pod.meta.uid, outcome->error().message, Now());
    co_return;
  }
  spdlog::debug("pod {} is bound to {}", pod.meta.Key(), bind.node);
  engine_.BindSucceeded(pod.meta.uid);
  RecordInJournal(bind, journal_);
  metrics_.CountBinding(pod, bind.attempt, Now());
  manager_.events().Record(
      api::Pod::kKind, pod.meta,
      {.reason = "Scheduled",
       .action = "Binding",
       .note = fmt::format("Successfully assigned {} to {}", pod.meta.Key(), bind.node),
       .controller = pod.spec->scheduler_name});
}

kube::Task<> Driver::SendPatches(PatchObjects request) {
  for (const auto& [object, json, subresource, is_strategic] : request.patches) {
    const Result<std::string> reply = co_await manager_.client().Patch(
        {object.kind, object.meta, subresource},
        is_strategic ? kube::PatchType::kStrategic : kube::PatchType::kMerge, json,
        kube::Priority::kBind);
    if (reply || !IsSetback(reply.error())) continue;
    engine_.Abandon(request.pod->meta.uid, request.purpose + ": " + reply.error().message, Now());
    co_return;
  }
}

kube::Task<> Driver::SendEvictions(Preempt preemption) {
  spdlog::info("{} preempts {} pod(s) on {}", preemption.Preemptor(), preemption.victims.size(),
               preemption.node);
  metrics_.CountPreemption(preemption.victims.size());
  RecordInJournal(preemption, journal_);
  const Result<> outcome =
      co_await EvictVictims(&manager_.client(), &manager_.events(), &preemption);
  if (!outcome) engine_.Abandon(preemption.pod->meta.uid, outcome.error().message, Now());
}

void Driver::Report(ReportUnscheduled report) {
  const api::Pod& pod = *report.pod;
  spdlog::debug("pod {} is pending: {}", pod.meta.Key(), report.condition.message);
  metrics_.CountRefusal(pod, report.condition.reason, Now() - report.attempt.started);
  RecordInJournal(report, journal_);
  reporter_.Report(std::move(report));
}

}  // namespace berth::scheduler

#include "scheduler/driver/driver.h"

#include <spdlog/spdlog.h>

#include "api/codec/node.h"
#include "api/codec/reservation.h"
#include "api/codec/storage.h"
#include "api/codec/workload.h"
#include "scheduler/driver/binding.h"
#include "scheduler/driver/chronicle.h"
#include "scheduler/driver/eviction.h"
#include "scheduler/driver/insist.h"

namespace berth::scheduler {

Driver::Driver(kube::Manager& manager, Engine& engine, kube::Signal& fed, journal::Sink& sink,
               ShieldOptions shields, std::function<void(const std::string&)> store_reservation)
    : manager_(manager),
      engine_(engine),
      fed_(fed),
      journal_(sink),
      store_reservation_(std::move(store_reservation)),
      pods_(manager.client(), {.fields = "status.phase!=Succeeded,status.phase!=Failed"}),
      reporter_(manager, pods_),
      covers_(manager, shields),
      metrics_(manager.metrics()),
      tasks_(manager.loop()) {
  engine.UseShields(manager.options().ns, shields.enabled);
  Feed(covers_.informer());
  Feed(pods_);
  Feed(manager.Shared<api::Node>());
  CatalogKinds::ForEach([&]<typename T>() { Feed(manager.Shared<T>()); });
  manager.AddCache(pods_);
  manager.WhileLeading(Lead());
}

template <typename T>
void Driver::Feed(kube::Informer<T>& informer) {
  informer.OnChange([this](const auto& old, const auto& now) {
    if (!now) {
      engine_.Remove(*old);
    } else if constexpr (std::is_same_v<T, api::Pod>) {
      engine_.Apply(now, Now());
    } else {
      engine_.Apply(now);
    }
    fed_.Notify();
  });
}

kube::Task<> Driver::Lead() {
  tasks_.Spawn(reporter_.Run());
  tasks_.Spawn(covers_.KeepMarkersKnown());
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

void Driver::Carry(BindVolumes request) { tasks_.Spawn(SendVolumes(std::move(request))); }

void Driver::Carry(Preempt preemption) {
  spdlog::info("{} {} preempts {} pod(s) on {}", preemption.for_slot ? "Reservation" : "pod",
               preemption.pod->meta.Key(), preemption.victims.size(), preemption.node);
  metrics_.CountPreemption(preemption.victims.size());
  Chronicle(preemption, journal_);
  tasks_.Spawn(SendEvictions(std::move(preemption)));
}

void Driver::Carry(ReportUnscheduled report) {
  const api::Pod& pod = *report.pod;
  spdlog::debug("pod {} is pending: {}", pod.meta.Key(), report.condition.message);
  metrics_.CountRefusal(pod, report.condition.reason, Now() - report.attempt.started);
  Chronicle(report, journal_);
  reporter_.Report(std::move(report));
}

void Driver::Carry(StartHold hold) { tasks_.Spawn(SendHold(std::move(hold))); }

void Driver::Carry(const ReportNoHold& report) {
  Chronicle(report, journal_);
  manager_.events().Record(api::Pod::kKind, report.pod->meta,
                           {.type = kube::Event::Type::kWarning,
                            .reason = "NotHeld",
                            .action = "Holding",
                            .note = "The pod's room is not kept: " + report.why});
}

void Driver::Carry(RaiseCover raise) { tasks_.Spawn(SendCover(std::move(raise))); }

void Driver::Carry(SeekCover seek) { tasks_.Spawn(LookFor(std::move(seek.cover))); }

void Driver::Carry(DropCover drop) { tasks_.Spawn(covers_.Drop(std::move(drop))); }

kube::Task<> Driver::SendHold(StartHold hold) {
  const api::Reservation& reservation = *hold.reservation;
  const Result<std::string> outcome =
      co_await EnsureCreated(&manager_.client(), {api::Reservation::kKind, reservation.meta.ns},
                             codec::EncodeHoldOnDelete(reservation), kube::Priority::kBind);
  if (outcome) co_return;
  Carry(ReportNoHold{hold.pod, outcome.error().message});
  engine_.Remove(reservation);
  fed_.Notify();
}

kube::Task<> Driver::SendCover(RaiseCover raise) {
  const Result<std::string> outcome = co_await covers_.Raise(&raise);
  if (!outcome)
    spdlog::warn("Reservation {}: {}", raise.cover.reservation, outcome.error().message);
  engine_.CoverRaised(raise.cover, outcome, Now());
  fed_.Notify();
}

kube::Task<> Driver::LookFor(api::Cover cover) {
  const bool is_missing = co_await covers_.IsMissing(&cover);
  if (!is_missing) co_return;
  engine_.CoverMissing(cover);
  fed_.Notify();
}

kube::Task<> Driver::SendBinding(Bind bind) {
  const Result<> outcome = co_await PostBinding(&manager_.client(), &bind);
  const api::Pod& pod = *bind.pod;
  if (outcome) {
    spdlog::debug("pod {} is bound to {}", pod.meta.Key(), bind.node);
    engine_.BindSucceeded(pod.meta.uid);
    Chronicle(bind, journal_);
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

kube::Task<> Driver::SendVolumes(BindVolumes request) {
  const Result<> outcome = co_await RequestVolumes(&manager_.client(), &request);
  AbandonIfFailed(*request.pod, outcome);
}

kube::Task<> Driver::SendEvictions(Preempt preemption) {
  const Result<> outcome =
      co_await EvictVictims(&manager_.client(), &manager_.events(), &preemption);
  AbandonIfFailed(*preemption.pod, outcome);
}

void Driver::AbandonIfFailed(const api::Pod& pod, const Result<>& outcome) {
  if (outcome) return;
  engine_.Abandon(pod.meta.uid, outcome.error().message, Now());
  fed_.Notify();
}

}  // namespace berth::scheduler

#include "kube/runtime/event_recorder.h"

#include <spdlog/spdlog.h>

#include "kube/runtime/event_queue.h"

namespace berth::kube {
namespace {

constexpr api::Kind kEventKind{"events.k8s.io/v1", "Event", "events"};
constexpr int kEventWriters = 16;
constexpr Duration kLongestEventDelay = std::chrono::seconds(30);

Client::Reply SendEvent(Client& client, const EventQueue::Write& write) {
  if (write.create) return client.Create({kEventKind, write.ns}, write.body, Priority::kEvent);
  return client.Patch({kEventKind, write.ns, write.name}, PatchType::kMerge, write.body,
                      Priority::kEvent);
}

}  // namespace

EventRecorder::EventRecorder(Loop& loop, Client& client, Metrics& metrics, std::string instance)
    : client_(client),
      dropped_(metrics.Counter("berth_events_dropped_total",
                               "Events that found the queue full or could not be written.")),
      queue_(std::make_unique<EventQueue>(std::move(instance))),
      writers_(loop) {}

EventRecorder::~EventRecorder() = default;

void EventRecorder::Record(const api::Kind& kind, const api::ObjectMeta& regarding, Event event) {
  if (!queue_->Add(kind, regarding, std::move(event), Now())) dropped_.Increment();
  recorded_.Notify();
}

Task<> EventRecorder::Run() {
  for (int i = 0; i < kEventWriters; ++i) writers_.Spawn(Write());
  co_await writers_.Join();
}

Task<> EventRecorder::Flush(Duration patience) {
  const Time deadline = Now() + patience;
  while (queue_->unwritten() > 0 && Now() < deadline) co_await written_.WaitUntil(deadline);
}

Task<> EventRecorder::Write() {
  while (true) {
    const std::optional<Time> due = queue_->NextDue();
    if (!due || *due > Now()) {
      co_await recorded_.WaitUntil(due);
      continue;
    }
    co_await client_.GiveWayToBinds(*due + kLongestEventDelay - Now());
    const std::optional<EventQueue::Write> write = queue_->Take(Now());
    if (!write) continue;

    const Result<std::string> reply = co_await SendEvent(client_, *write);
    if (!queue_->Finish(*write, reply.map([](const std::string&) {}), Now())) {
      dropped_.Increment();
      // Nothing can be created in a namespace that is being deleted, or is gone.
      const Error& error = reply.error();
      const bool expected =
          error.code == kNotFound || error.message.find("being terminated") != std::string::npos;
      spdlog::log(expected ? spdlog::level::debug : spdlog::level::warn,
                  "cannot record the Event {}/{}: {}", write->ns, write->name, error.message);
    }
    written_.Notify();
  }
}

}  // namespace berth::kube

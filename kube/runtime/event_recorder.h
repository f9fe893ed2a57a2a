#pragma once

#include <memory>
#include <string>

#include "api/meta.h"
#include "kube/client/client.h"
#include "kube/http/task_group.h"
#include "kube/runtime/event.h"
#include "kube/runtime/metrics.h"

namespace berth::kube {

class EventQueue;

// Writes Events in the background, at best effort. They give way to binds for up to half a minute,
// and repeats only raise a count.
class EventRecorder {
 public:
  // `instance` names this process.
  EventRecorder(Loop& loop, Client& client, Metrics& metrics, std::string instance);
  ~EventRecorder();

  // Never waits: when the queue is full, the Event is dropped and counted.
  void Record(const api::Kind& kind, const api::ObjectMeta& regarding, Event event);

  // Runs until it is cancelled.
  Task<> Run();

  // While Run runs, waits until every new Event has been written, for at most `patience`.
  Task<> Flush(Duration patience);

 private:
  Task<> Write();

  Client& client_;
  prometheus::Counter& dropped_;
  std::unique_ptr<EventQueue> queue_;
  Signal recorded_;
  Signal written_;
  TaskGroup writers_;
};

}  // namespace berth::kube

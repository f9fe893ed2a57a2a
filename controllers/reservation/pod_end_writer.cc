#include "controllers/reservation/pod_end_writer.h"

#include <spdlog/spdlog.h>

#include "scheduler/driver/eviction.h"
#include "scheduler/driver/journal_entries.h"
#include "scheduler/write_rules.h"

namespace berth::reservation {

PodEndWriter::PodEndWriter(kube::Manager& manager, scheduler::Driver& driver, journal::Sink& sink)
    : manager_(manager), journal_(sink) {
  driver.Handle(this, &PodEndWriter::Evict);
  driver.Handle(this, &PodEndWriter::Annotate);
  driver.Handle(this, &PodEndWriter::Warn);
}

kube::Task<> PodEndWriter::Evict(scheduler::EvictPod eviction) {
  const api::Pod& pod = *eviction.pod;
  const Result<std::string> reply =
      co_await scheduler::Disrupt(&manager_.client(), eviction.pod, "berth: " + eviction.why);
  if (!reply) {
    if (scheduler::IsSetback(reply.error()))
      spdlog::warn("evicting pod {}: {}", pod.meta.Key(), reply.error().message);
    co_return;
  }
  manager_.metrics()
      .Counter("berth_calendar_evictions_total", "Pods evicted at their end, or recalled.",
               {{"reason", eviction.reason}})
      .Increment();
  Tell(pod, eviction.reason, "Evicted, as " + eviction.why);
}

kube::Task<> PodEndWriter::Annotate(scheduler::AnnotateEnd annotation) {
  const api::ObjectMeta& pod = annotation.pod->meta;
  const api::StringMap annotations = annotation.Annotations();
  const Result<std::string> reply =
      co_await scheduler::Annotate(manager_.client(), pod, annotations);
  if (!reply && scheduler::IsSetback(reply.error()))
    spdlog::warn("annotating pod {}: {}", pod.Key(), reply.error().message);
}

void PodEndWriter::Warn(const scheduler::WarnOfEviction& warning) {
  Tell(*warning.pod, "EvictionAhead",
       fmt::format("It will be evicted at {}, as {}", api::FormatTime(warning.eviction),
                   warning.why));
}

void PodEndWriter::Tell(const api::Pod& pod, std::string reason, std::string note) {
  journal_.Record(scheduler::EntryAbout(pod, reason, pod.node_name, note));
  manager_.events().Record(api::Pod::kKind, pod.meta,
                           {.type = kube::Event::Type::kWarning,
                            .reason = std::move(reason),
                            .action = "Evicting",
                            .note = std::move(note)});
}

}  // namespace berth::reservation

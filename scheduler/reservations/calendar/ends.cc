#include "scheduler/reservations/calendar/ends.h"

#include "api/reservation.h"
#include "api/time.h"

namespace berth::scheduler {
namespace {

// A pod's own limit runs from when its kubelet takes it.
constexpr Duration kBindingToStart = std::chrono::seconds(5);

std::shared_ptr<const api::Job> JobOf(const api::Pod& pod, const Catalog& catalog) {
  const std::optional<api::OwnerReference>& controller = pod.meta.controller;
  if (!controller || controller->kind != api::Job::kKind.name) return nullptr;
  auto job = catalog.Find<api::Job>(pod.meta.ns, controller->name);
  return job && job->meta.uid == controller->uid ? job : nullptr;
}

}  // namespace

std::optional<Time> DeadlineOf(const api::Pod& pod, const Catalog& catalog) {
  const auto job = JobOf(pod, catalog);
  return job ? Earliest(pod.deadline, job->deadline) : pod.deadline;
}

std::optional<Time> DeadlineIfBound(const api::Pod& pod, const Catalog& catalog, Time now) {
  std::optional<Time> own;
  if (pod.spec->time_limit) own = now + kBindingToStart + *pod.spec->time_limit;
  const auto job = JobOf(pod, catalog);
  if (!job || !job->time_limit) return own;
  return Earliest(own, job->deadline.value_or(now + kBindingToStart + *job->time_limit));
}

bool AsksToBorrow(const api::Pod& pod) {
  return api::Get(pod.meta.annotations, api::kBorrowKey) == "true";
}

Stay Stay::Of(const api::StringMap& annotations) {
  Stay stay{.lender = std::string(api::Get(annotations, api::kBorrowedKey))};
  if (const std::string_view end = api::Get(annotations, api::kEndsAtKey); !end.empty()) {
    if (const Result<Time> time = api::ParseTime(end)) stay.until = *time;
  }
  return stay;
}

}  // namespace berth::scheduler

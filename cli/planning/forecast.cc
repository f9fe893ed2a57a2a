#include "cli/planning/forecast.h"

#include <algorithm>

#include "base/text.h"
#include "cli/output/words.h"
#include "webhooks/pod_checks.h"

namespace berth::cli {
namespace {

// Shields are not scheduled: their slots are.
bool AwaitsANode(const api::Pod& pod) {
  return pod.node_name().empty() && !pod.finished && !pod.meta.deleted &&
         !pod.meta.labels.contains(api::Cover::kShieldLabel);
}

std::string WhyNeverTried(const api::Pod& pod, const Simulation& simulation) {
  const std::string& name = pod.spec.scheduler_name;
  if (!pod.spec.gates.empty())
    return "it waits for its scheduling gate " + ShowList(pod.spec.gates);
  if (simulation.Serves(name) || name == webhooks::kStockScheduler)
    return "it waits for its gang or its volumes";
  return fmt::format(
      "no profile is named {}; add its SchedulerProfile to the files, or give --config",
      Quote(name));
}

}  // namespace

Forecast Forecast::Of(const Scene& scene, const std::function<void(size_t, size_t)>& on_progress) {
  const auto all = scene.snapshot.Of<api::Pod>() | std::views::values;
  std::vector<scheduler::PodPtr> pending;
  std::ranges::copy_if(all, std::back_inserter(pending),
                       [](const auto& it) { return AwaitsANode(*it); });
  Simulation simulation(scene, Simulation::Evictions::kFinish);
  simulation.Schedule(pending, [&](size_t done) { on_progress(done, pending.size()); });

  Forecast forecast{.nodes = scene.snapshot.Of<api::Node>().size()};
  for (const scheduler::PodPtr& pod : all) {
    const Simulation::Fate* fate = api::Find(simulation.fates(), pod->meta.uid);
    const bool is_evicted = fate != nullptr && !fate->evicted_for.empty();
    const bool is_subject = scene.applied.contains(pod->meta.uid) ||
                            (AwaitsANode(*pod) && scene.dumped.contains(pod->meta.uid));
    if (!is_evicted && !is_subject) continue;

    const api::OwnerReference top = scene.snapshot.WorkloadOf(pod->meta);
    Pod entry{pod, top.kind + "/" + top.name,
              fate != nullptr ? *fate : Simulation::Fate{pod->node_name()}};
    entry.was_there = !pod->node_name().empty() && fate == nullptr;
    if (is_evicted) entry.fate.why_pending = "it is evicted for " + fate->evicted_for;
    if (entry.fate.node.empty() && entry.fate.why_pending.empty())
      entry.fate.why_pending = WhyNeverTried(*pod, simulation);
    if (is_evicted) forecast.evicted.push_back(entry);
    if (is_subject) forecast.pods.push_back(std::move(entry));
  }
  std::ranges::stable_sort(forecast.pods, {}, [](const Pod& it) {
    return std::tuple(std::string_view(it.pod->meta.ns), std::string_view(it.workload),
                      it.pod->meta.name.size());
  });

  for (const auto& [key, before] : scene.snapshot.Of<api::Reservation>()) {
    const bool is_subject =
        scene.applied.contains(before->meta.uid) ||
        (scene.dumped.contains(before->meta.uid) && !api::IsFinal(before->status.phase));
    if (!is_subject) continue;
    const scheduler::ReservationPtr& after = simulation.reservations().at(key);
    const bool is_out_of_its_time = after->status.phase == api::Reservation::Phase::kUpcoming ||
                                    after->status.phase == api::Reservation::Phase::kExpired;
    (is_out_of_its_time ? forecast.untried : forecast.reservations).push_back(after);
  }
  return forecast;
}

int64_t Forecast::CountPlaced() const {
  return std::ranges::count_if(pods, [](const Pod& it) { return !it.fate.node.empty(); });
}

bool Forecast::AllFits() const {
  return CountPlaced() == std::ssize(pods) &&
         std::ranges::none_of(reservations, [](const auto& it) { return FallsShort(*it); });
}

bool FallsShort(const api::Reservation& reservation) {
  using Phase = api::Reservation::Phase;
  const api::Condition* ready = api::FindCondition(reservation.status.conditions, "Ready");
  return reservation.status.phase == Phase::kPending ||
         reservation.status.phase == Phase::kFailed ||
         (ready != nullptr && ready->reason == "GrowthDoesNotFit");
}

}  // namespace berth::cli

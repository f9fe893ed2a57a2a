#include "cli/planning/forecast.h"

#include <algorithm>

#include "base/text.h"
#include "cli/model/quotas.h"
#include "cli/output/words.h"

namespace berth::cli {
namespace {

// Shields are not scheduled: their slots are.
bool AwaitsANode(const api::Pod& pod) {
  return pod.node_name.empty() && !pod.finished && !pod.meta.deleted &&
         !pod.meta.labels.contains(api::ShieldPod::kShieldLabel);
}

std::string WhyNeverTried(const api::Pod& pod, const Simulation& simulation) {
  const std::string& name = pod.spec->scheduler_name;
  if (!pod.spec->gates.empty())
    return "it waits for its scheduling gate " + ShowList(pod.spec->gates);
  if (simulation.Serves(name) || api::IsStockScheduler(name))
    return "it waits for its gang or its volumes";
  return fmt::format(
      "no profile is named {}; add its SchedulerProfile to the files, or give --config",
      Quote(name));
}

Forecast::Pod EntryFor(const scheduler::PodPtr& pod, Simulation::Fate fate,
                       const SimulationInput& input) {
  const api::OwnerReference top = input.snapshot.WorkloadOf(pod->meta);
  return {pod, top.kind + "/" + top.name, std::move(fate)};
}

// Each is tried alone, on the cluster with all old pods and no new ones.
// The new pods of the rollouts that have no room to start, by key, each with the reason.
std::map<std::string, std::string> FindStalledRollouts(const SimulationInput& input) {
  if (input.surges.empty()) return {};
  SimulationInput before = input;
  auto& pods = before.snapshot.Of<api::Pod>();
  std::erase_if(pods, [&](const auto& it) {
    return it.second->node_name.empty() && input.applied.contains(it.second->meta.uid);
  });
  std::vector<scheduler::PodPtr> added;
  for (const Surge& surge : input.surges) {
    for (const scheduler::PodPtr& pod : surge.old_pods) {
      pods[pod->meta.Key()] = pod;
      if (pod->node_name.empty()) added.push_back(pod);
    }
  }
  QuotaTally quotas(before.snapshot);
  for (const scheduler::PodPtr& pod : pods | std::views::values) {
    if (!pod->meta.deleted) quotas.Count(*pod);
  }

  Simulation simulation(before, Simulation::Evictions::kFinish);
  simulation.Schedule(added);
  std::map<std::string, std::string> stalled;
  for (const Surge& surge : input.surges) {
    const scheduler::PodPtr first = input.snapshot.Find<api::Pod>(surge.new_keys.front());
    if (!first) continue;  // Admission has refused it anyway.
    Result<> starts = QuotaTally(quotas).Admit(*first);
    if (starts) {
      simulation.Schedule({first});
      const Simulation::Fate* fate = api::Find(simulation.fates(), first->meta.uid);
      if (fate != nullptr && fate->node.empty()) starts = Fail("{}", fate->why_pending);
      simulation.engine().Remove(*first);
    }
    if (starts) continue;
    for (const std::string& key : surge.new_keys) {
      stalled[key] = "its rollout can't start, since a new pod must run beside the old ones: " +
                     starts.error().message;
    }
  }
  return stalled;
}

std::vector<Forecast::Pod> FatesOfPods(const SimulationInput& input, const Simulation& simulation) {
  const std::map<std::string, std::string> stalled = FindStalledRollouts(input);
  std::vector<Forecast::Pod> pods;
  for (const scheduler::PodPtr& pod : input.snapshot.Of<api::Pod>() | std::views::values) {
    const bool is_subject = input.applied.contains(pod->meta.uid) ||
                            (AwaitsANode(*pod) && input.dumped.contains(pod->meta.uid));
    if (!is_subject) continue;
    const Simulation::Fate* known = api::Find(simulation.fates(), pod->meta.uid);
    Simulation::Fate fate = known != nullptr ? *known : Simulation::Fate{pod->node_name};
    if (!fate.evicted_for.empty()) fate.why_pending = "it is evicted for " + fate.evicted_for;
    const std::string* stall = api::Find(stalled, pod->meta.Key());
    if (stall != nullptr && !fate.node.empty()) fate = {.why_pending = *stall};
    if (fate.node.empty() && fate.why_pending.empty())
      fate.why_pending = WhyNeverTried(*pod, simulation);
    pods.push_back(EntryFor(pod, std::move(fate), input));
    pods.back().was_there = !pod->node_name.empty() && known == nullptr;
  }
  for (const auto& [pod, why] : input.refused) {
    pods.push_back(EntryFor(pod, {.why_pending = "the API server would refuse it: " + why}, input));
  }
  std::ranges::stable_sort(pods, {}, [](const Forecast::Pod& it) {
    return std::tuple(std::string_view(it.pod->meta.ns), std::string_view(it.workload),
                      it.pod->meta.name.size());
  });
  return pods;
}

// Each Reservation by its key: as it is now, or as it is at its start if that is later, but no
// later than `horizon`. A firm one has its answer now.
Snapshot::Shelf<api::Reservation> RunThroughEachStart(Simulation& simulation, Time horizon) {
  Snapshot::Shelf<api::Reservation> outcomes = simulation.reservations();
  std::multimap<Time, std::string> starts;
  for (const auto& [key, it] : outcomes) {
    if (it->status.phase == api::Reservation::Phase::kUpcoming && !it->spec.firm)
      starts.emplace(it->Start(), key);
  }
  for (const auto& [start, key] : starts) {
    if (start > horizon) break;
    simulation.AdvanceTo(start);
    outcomes[key] = simulation.reservations().at(key);
  }
  return outcomes;
}

}  // namespace

Forecast Forecast::Of(const SimulationInput& input, const OnProgress& on_progress) {
  const auto all = input.snapshot.Of<api::Pod>() | std::views::values;
  std::vector<scheduler::PodPtr> pending;
  std::ranges::copy_if(all, std::back_inserter(pending),
                       [](const auto& it) { return AwaitsANode(*it); });
  Simulation simulation(input, Simulation::Evictions::kFinish, Simulation::Holds::kAsBerthKeepsThem,
                        on_progress);
  simulation.Schedule(pending);
  Forecast forecast{.nodes = input.snapshot.Of<api::Node>().size(),
                    .pods = FatesOfPods(input, simulation)};

  const auto is_subject = [&](const api::Reservation& it) {
    return input.applied.contains(it.meta.uid) ||
           (input.dumped.contains(it.meta.uid) && !api::IsFinal(it.status.phase));
  };
  const auto& given = input.snapshot.Of<api::Reservation>();
  Time horizon = input.now;
  for (const scheduler::ReservationPtr& it : given | std::views::values) {
    if (is_subject(*it) && !it->spec.firm) horizon = std::max(horizon, it->Start());
  }
  for (const auto& [key, after] : RunThroughEachStart(simulation, horizon)) {
    if (IsForAGang(*given.at(key))) continue;  // Its gang's pods tell whether that fits.
    if (const api::Reservation& before = *given.at(key); !is_subject(before)) {
      const bool lost_room =
          after->status.held < before.status.held || (IsBooked(before) && !IsBooked(*after));
      if (FallsShort(*after) && lost_room) forecast.displaced.push_back(after);
      continue;
    }
    const bool expired = after->status.phase == api::Reservation::Phase::kExpired;
    (expired ? forecast.expired : forecast.reservations).push_back(after);
  }

  for (const scheduler::PodPtr& pod : all) {
    const Simulation::Fate* fate = api::Find(simulation.fates(), pod->meta.uid);
    if (fate != nullptr && !fate->evicted_for.empty())
      forecast.evicted.push_back(EntryFor(pod, *fate, input));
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

bool IsBooked(const api::Reservation& reservation) {
  const api::Condition* booked = api::FindCondition(reservation.status.conditions, api::kBooked);
  return booked != nullptr && booked->IsTrue();
}

bool FallsShort(const api::Reservation& reservation) {
  if (api::FindCondition(reservation.status.conditions, api::kEditRefused) != nullptr) return true;
  if (reservation.spec.firm && !api::IsFinal(reservation.status.phase) && !IsBooked(reservation))
    return true;
  using Phase = api::Reservation::Phase;
  constexpr std::array<std::string_view, 4> kLacksWhileHeld = {
      "GrowthDoesNotFit", "WorkloadNotFound", "WorkloadUnusable", "OwnerNotScheduledByBerth"};
  const api::Condition* ready = api::FindCondition(reservation.status.conditions, "Ready");
  return reservation.status.phase == Phase::kPending ||
         reservation.status.phase == Phase::kFailed ||
         (ready != nullptr && std::ranges::count(kLacksWhileHeld, ready->reason) != 0);
}

}  // namespace berth::cli

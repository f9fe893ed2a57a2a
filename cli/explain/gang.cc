#include "cli/explain/gang.h"

#include <algorithm>

#include "base/text.h"
#include "cli/explain/phrases.h"
#include "cli/output/words.h"
#include "scheduler/gangs/gang_hold.h"

namespace berth::cli {
namespace {

void SayItWaitsForItsGang(Explanation& it, Style mood, std::string_view predicate) {
  it.verdict = "WaitingForGang";
  it.mood = mood;
  it.summary = AsSentence(fmt::format("Pod {} {}", it.meta.Key(), predicate));
}

// Of the gang for which Berth made the Reservation.
std::string GangServedBy(const api::Reservation& hold) {
  const std::string_view key = api::Get(hold.meta.annotations, api::kGathersForKey);
  return std::string(key.substr(key.rfind('/') + 1));
}

bool GathersForAGroup(const api::Reservation& it) {
  return it.spec.group && !api::IsFinal(it.status.phase) &&
         std::ranges::any_of(it.status.slots, &api::Reservation::Slot::gathering);
}

std::vector<scheduler::PodPtr> WaitingMatesOf(const api::Pod& pod, const Snapshot& snapshot) {
  std::vector<scheduler::PodPtr> mates;
  for (const scheduler::PodPtr& other : snapshot.In<api::Pod>(pod.meta.ns)) {
    if (other->node_name.empty() && !other->meta.deleted && !other->finished &&
        api::AreInOneGang(other->meta, pod.meta))
      mates.push_back(other);
  }
  return mates;
}

// Without the right to list it, a PodGroup would seem to be missing.
bool MayNotSeeThePodGroupOf(const api::Pod& pod, const Snapshot& snapshot) {
  const api::GangName::Api joined = api::GangName::Of(pod.meta)->api;
  return joined != api::GangName::Api::kLabels &&
         !snapshot.MayList(joined == api::GangName::Api::kPodGroup ? api::PodGroup::kKind
                                                                   : api::VolcanoPodGroup::kKind);
}

// "gang ml/train (until 09:30)", for each group that gathers.
std::vector<std::string> GatherersIn(scheduler::Cluster& cluster, const SimulationInput& input) {
  std::vector<std::string> names;
  for (const scheduler::HoldGroup& group : scheduler::GatheringGroups(cluster)) {
    const scheduler::Hold& member = *group.members[0];
    const auto stored = input.snapshot.Find<api::Reservation>(member.meta().Key());
    const std::optional<Time> due = member.in_group().room_expected;
    names.push_back(fmt::format("{} {}/{}{}", IsForAGang(*stored) ? "gang" : "group",
                                member.meta().ns,
                                IsForAGang(*stored) ? GangServedBy(*stored) : group.declared.name,
                                due ? " (until about " + ShowMoment(*due, input.now) + ")" : ""));
  }
  return names;
}

bool WouldFitWithNoOtherGathering(const std::vector<api::Reservation>& draft,
                                  SimulationInput input) {
  std::erase_if(input.snapshot.Of<api::Reservation>(),
                [](const auto& it) { return GathersForAGroup(*it.second); });
  Simulation simulation(input, Simulation::Evictions::kIgnore);
  return !ForecastGroup(simulation.engine().cluster(), draft, Time(), input.now).problem;
}

// The scheduler's message goes on about Reservations that don't exist.
std::string CauseAfter(std::string_view lead, const std::string& message) {
  const size_t at = message.find(lead);
  const std::string cause = at == std::string::npos ? message : message.substr(at + lead.size());
  return cause.substr(0, cause.find(" It can't use the nodes"));
}

std::string WhyNothingGathers(const scheduler::Hold::Problem& problem,
                              const std::vector<api::Reservation>& draft,
                              scheduler::Cluster& cluster, const SimulationInput& input) {
  if (problem.reason != "Unschedulable")
    return "Berth gathers no room for its gang: " + CauseAfter("at once, but ", problem.message);
  const std::vector<std::string> ahead = GatherersIn(cluster, input);
  if (!ahead.empty() && WouldFitWithNoOtherGathering(draft, input)) {
    return "Another gang or group goes first on the nodes that its gang needs. Room is gathering "
           "for " +
           ShowList(ahead);
  }
  return "Its gang can never fit the nodes and Reservations as they are, however much room comes "
         "free, so Berth gathers none for it: " +
         CauseAfter("fit nowhere: ", problem.message);
}

// For a gang that has no Reservations. Empty unless room is all that it lacks.
std::string OutlookOfGang(const api::Pod& pod, std::vector<scheduler::PodPtr> waiting,
                          Simulation& simulation, const SimulationInput& input) {
  scheduler::Cluster& cluster = simulation.engine().cluster();
  const auto* args = CoschedulingArgsOf(simulation.RulesOf(pod.spec->scheduler_name));
  const Result<scheduler::Gang> gang = scheduler::Gang::Of(pod.meta, cluster);
  if (args == nullptr || !gang || gang->HasStarted()) return "";
  std::erase_if(waiting, [](const scheduler::PodPtr& it) { return !it->spec->gates.empty(); });
  const std::vector<scheduler::PodPtr> needed =
      WithoutThoseHeldFor(PodsNeeded(*gang, std::move(waiting)), cluster);
  if (needed.empty()) return "";
  const std::vector<api::Reservation> draft = DraftGangHold(
      needed, cluster.catalog, std::chrono::seconds(args->hold_for_seconds), input.now);
  if (draft.empty()) return "";

  const scheduler::GroupForecast forecast = ForecastGroup(cluster, draft, Time(), input.now);
  if (forecast.problem) return WhyNothingGathers(*forecast.problem, draft, cluster, input);
  std::string text = "Its gang would fit once the pods in its way have ended";
  if (forecast.room_expected)
    text += ", which they are due to by " + ShowMoment(*forecast.room_expected, input.now);
  if (args->hold_after_seconds == 0) {
    return text +
           ". Other pods may take that room first, as holdAfterSeconds is 0 in its scheduler's "
           "profile";
  }
  return text + fmt::format(". Berth gathers that room once a gang has waited {}",
                            ShowSpan(std::chrono::seconds(args->hold_after_seconds)));
}

}  // namespace

bool ExplainGathering(Explanation& it, const api::Pod& pod, const Snapshot& visible) {
  const std::string key = api::GangKeyOf(pod.meta);
  bool has_given_up = false;
  for (const auto& hold : visible.In<api::Reservation>(pod.meta.ns)) {
    if (!IsForAGang(*hold) || api::Get(hold->meta.annotations, api::kGathersForKey) != key)
      continue;
    has_given_up |= hold->status.phase == api::Reservation::Phase::kExpired;
    const api::Condition* ready = api::FindCondition(hold->status.conditions, "Ready");
    if (ready == nullptr || !GathersForAGroup(*hold)) continue;
    SayItWaitsForItsGang(it, Style::kCaution,
                         fmt::format("waits while Berth gathers room for its gang {}: {}",
                                     GangServedBy(*hold), ready->message));
    // What would make one pod fit is beside the point, and its slots are not for users to edit.
    it.diagnosis.reset();
    it.advice.clear();
    std::erase_if(it.notes,
                  [&](const std::string& note) { return note.ends_with(ready->message + "."); });
    return true;
  }
  if (has_given_up) {
    it.notes.emplace_back(
        "Berth gathered room for its gang for holdForSeconds, and gave up. Other gangs get their "
        "turn before it tries again.");
  }
  return false;
}

void ExplainGang(Explanation& it, const api::Pod& pod, Simulation& simulation,
                 const SimulationInput& input) {
  if (ExplainGathering(it, pod, input.snapshot)) return;
  const std::vector<scheduler::PodPtr> mates = WaitingMatesOf(pod, input.snapshot);
  std::string why = pod.not_scheduled ? pod.not_scheduled->message : "";
  if (!MayNotSeeThePodGroupOf(pod, input.snapshot)) {
    simulation.Schedule(mates);
    const Simulation::Fate* fate = api::Find(simulation.fates(), pod.meta.uid);
    why = fate != nullptr ? fate->why_pending : "";
  }
  if (why.empty()) return;

  const std::string brief = why.substr(0, why.find(" preemption: "));
  const bool preempts = std::ranges::any_of(mates, [&](const scheduler::PodPtr& mate) {
    const auto* nomination = simulation.engine().cluster().nominations.Find(mate->meta.uid);
    return nomination != nullptr && nomination->IsByPreemption();
  });
  if (preempts && it.verdict == "Preempting") return;
  std::vector<std::string> notes;
  if (it.verdict != "Unschedulable") {
    SayItWaitsForItsGang(it, Style::kBad, "fits alone, but is pending: " + brief);
  } else if (why != it.diagnosis->message) {
    notes.push_back(AsSentence("Its scheduler says: " + brief));
  }
  it.diagnosis->message = std::move(why);
  if (std::string outlook = preempts ? "" : OutlookOfGang(pod, mates, simulation, input);
      !outlook.empty())
    notes.push_back(AsSentence(std::move(outlook)));
  it.notes.insert(it.notes.begin(), notes.begin(), notes.end());
}

void NoteGroup(Explanation& it, const api::Reservation& member, const Snapshot& visible) {
  if (IsForAGang(member)) {
    it.notes.push_back(fmt::format(
        "Berth made it to gather room for gang {}, and deletes it once that no longer waits.",
        GangServedBy(member)));
  }
  if (!member.spec.group || member.spec.group->size == 1) return;
  std::vector<std::string> others;
  for (const auto& other : visible.In<api::Reservation>(member.meta.ns)) {
    if (other->meta.name != member.meta.name && other->spec.group &&
        other->spec.group->name == member.spec.group->name)
      others.push_back(other->meta.name);
  }
  it.notes.push_back(fmt::format(
      "It is in group {}, whose {} are {} all together or not at all. {}", member.spec.group->name,
      Count(member.spec.group->size, "Reservation"), member.spec.firm ? "booked" : "held",
      others.empty() ? "No other exists yet." : "The group also has " + ShowList(others, 5) + "."));
}

}  // namespace berth::cli

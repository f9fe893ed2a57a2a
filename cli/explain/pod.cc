#include "api/codec/pod.h"

#include "api/codec/meta.h"
#include "api/device_resource.h"
#include "api/gang.h"
#include "api/offer.h"
#include "base/text.h"
#include "cli/explain/daemon.h"
#include "cli/explain/gang.h"
#include "cli/explain/holds.h"
#include "cli/explain/owner.h"
#include "cli/explain/phrases.h"
#include "cli/explain/stay.h"
#include "cli/model/reference.h"
#include "cli/model/simulation.h"
#include "cli/output/words.h"

namespace berth::cli {
namespace {

// How long a working scheduler may take to say anything about a new pod.
constexpr Duration kUsualSilence = std::chrono::seconds(10);

void Conclude(Explanation& it, std::string verdict, Style mood, std::string_view predicate) {
  it.verdict = std::move(verdict);
  it.mood = mood;
  it.summary = AsSentence(fmt::format("Pod {} {}", it.meta.Key(), predicate));
}

// Once it has a node, a pod that is still Pending is the kubelet's or a peer's matter.
void DescribeBound(Explanation& it, const api::Pod& pod, codec::Value status) {
  const std::string_view phase = status["phase"].View();
  if (phase == "Pending") {
    Conclude(it, "Scheduled", Style::kCaution,
             fmt::format("is scheduled on {}, and has yet to start there", pod.node_name));
  } else {
    Conclude(it, "Scheduled", phase == "Failed" ? Style::kBad : Style::kGood,
             fmt::format("is scheduled on {}, and is {}", pod.node_name,
                         pod.meta.deleted ? "terminating" : phase));
  }
  it.is_offloaded = pod.node_name.starts_with(api::kVirtualNodePrefix);
  if (const auto claim = api::Claim::Of(pod.meta.annotations)) {
    it.notes.push_back(
        fmt::format("It took slot {} of Reservation {}.", claim->slot, claim->reservation_name));
  }
  if (!status["message"].View().empty()) it.notes.push_back(status["message"].String());
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const codec::Value container : status[list].Items()) {
      const codec::Value waiting = container["state"]["waiting"];
      if (!waiting) continue;
      it.notes.push_back(fmt::format("Container {} waits: {} {}", container["name"].View(),
                                     waiting["reason"].View(), waiting["message"].View()));
    }
  }
}

// Without the right to list profiles, only a Reservation can tell of a name that isn't well known.
bool SeemsToBeBerths(const api::Pod& pod, const Snapshot& visible) {
  const std::string& name = pod.spec->scheduler_name;
  if (name == scheduler::kBuiltInProfile) return true;
  if (api::IsStockScheduler(name)) return false;
  return std::ranges::none_of(ReservationsOwnedBy({pod.meta}, visible), [&](const auto* it) {
    const api::Condition* outsider =
        api::FindCondition(it->status.conditions, "OwnerNotScheduledByBerth");
    return outsider != nullptr && outsider->message.find(" is " + name + ";") != std::string::npos;
  });
}

// Null unless a Reservation that lends counts a pod in its slots which has no node yet, and this
// could be that pod. Those who can see borrowers must see one leaving.
const api::Reservation* LenderThatRecallsFor(const api::Pod& pod, const Snapshot& visible,
                                             const SimulationInput* input) {
  for (const api::Reservation* it : ReservationsOwnedBy({pod.meta}, visible)) {
    if (!it->spec.lend || api::IsFinal(it->status.phase)) continue;
    int64_t unbound = 0;
    for (const api::Reservation::SlotUsage& usage : it->status.usage) unbound += usage.pods;
    for (const auto& other : visible.In<api::Pod>(pod.meta.ns)) {
      const auto claim = api::Claim::Of(other->meta.annotations);
      unbound -= claim && claim->reservation_uid == it->meta.uid && !other->finished ? 1 : 0;
    }
    const bool has_a_slot =
        (unbound > 0 && !pod.not_scheduled) ||
        std::ranges::count(it->status.slots, pod.meta.uid, &api::Reservation::Slot::pod_uid) != 0;
    const auto is_recalled = [&](const scheduler::PodPtr& other) {
      return other->meta.deleted &&
             api::Get(other->meta.annotations, api::kBorrowedKey) == it->meta.uid;
    };
    if (has_a_slot &&
        (input == nullptr ||
         std::ranges::any_of(input->snapshot.Of<api::Pod>() | std::views::values, is_recalled)))
      return it;
  }
  return nullptr;
}

void DescribeByStatus(Explanation& it, const api::Pod& pod, const Snapshot& visible) {
  if (!pod.not_scheduled) {
    Conclude(
        it, "Unseen", Style::kCaution,
        fmt::format(
            "is pending, and no scheduler has looked at it. Check that one named {} is running",
            Quote(pod.spec->scheduler_name)));
  } else if (!pod.nominated_node.empty()) {
    Conclude(it, "Preempting", Style::kCaution,
             fmt::format("waits for the pods that it has evicted to leave {}", pod.nominated_node));
  } else if (const std::string& message = pod.not_scheduled->message; ListsNodes(message)) {
    Conclude(it, "Unschedulable", Style::kBad,
             "fits on no node: " + DescribeSchedulerMessage(message));
  } else {
    Conclude(
        it, "Unschedulable", Style::kBad,
        "is pending, and its scheduler says: " + message.substr(0, message.find(" preemption: ")));
  }
  if (const std::string home = HomeOfDaemon(pod); !home.empty()) ExplainAsDaemon(it, home, false);
  const bool is_berths = SeemsToBeBerths(pod, visible);
  ExplainAsOwner(it, {pod, is_berths}, visible, Now());
  NoteReservedRoom(it, pod, is_berths);
  if (std::ranges::count(visible.forbidden, api::Reservation::kKind.plural) != 0) {
    it.notes.emplace_back("You may not list Reservations, so it may own some that aren't shown.");
  } else if (it.reservations.empty()) {
    it.notes.emplace_back("It owns no Reservation.");
  }
  if (api::GangName::Of(pod.meta)) ExplainGathering(it, pod, visible);
}

void DescribeByDiagnosis(Explanation& it, const api::Pod& pod, Time now) {
  const scheduler::Diagnosis& found = *it.diagnosis;
  if (!found.candidates.empty()) {
    const scheduler::Candidate& best = found.candidates[0];
    Conclude(it, "Fits", Style::kGood,
             fmt::format("fits on {} of {}, best on {}{}", found.candidates.size(),
                         Count(std::ssize(found.rejected) + std::ssize(found.candidates), "node"),
                         best.node, best.reservation ? ", in a slot of " + *best.reservation : ""));
  } else if (found.guest) {
    Conclude(it, "Fits", Style::kGood, DescribeGuest(*found.guest, now));
  } else if (found.awaits_victims) {
    Conclude(it, "Preempting", Style::kCaution,
             fmt::format("waits for the pods that it has evicted to leave {}", pod.nominated_node));
  } else if (found.preemption) {
    std::vector<std::string> victims;
    for (const auto& victim : found.preemption->victims) victims.push_back(victim.pod->meta.Key());
    Conclude(it, "Preempting", Style::kCaution,
             fmt::format("fits on {} by evicting {}", found.preemption->node, ShowList(victims)));
  } else if (found.rejected.empty()) {
    Conclude(it, "Unschedulable", Style::kBad,
             "can't be scheduled: " + found.message.substr(0, found.message.find(" preemption: ")));
  } else {
    Conclude(it, "Unschedulable", Style::kBad, "fits on no node: " + DescribeRejections(found));
  }
}

// Another scheduler's pod is judged as well by what would happen if it were Berth's.
void DescribeOwnership(Explanation& it, Simulation& simulation, const api::Pod& pod,
                       const SimulationInput& input) {
  Claimant claimant{pod, simulation.Serves(pod.spec->scheduler_name)};
  scheduler::Diagnosis supposed;
  if (!claimant.is_berths && !ReservationsOwnedBy({pod.meta}, input.snapshot).empty()) {
    api::Pod converted = pod;
    converted.spec.Edit().scheduler_name = scheduler::kBuiltInProfile;
    supposed = Diagnose(simulation.engine().cluster(),
                        simulation.RulesOf(converted.spec->scheduler_name), converted, input.now);
  }
  claimant.under_berth = claimant.is_berths ? &*it.diagnosis : &supposed;
  ExplainAsOwner(it, claimant, input.snapshot, input.now);
}

void DescribeUnserved(Explanation& it, const Simulation& simulation, const api::Pod& pod) {
  std::vector<std::string_view> known;
  std::ranges::copy(simulation.engine().profiles() | std::views::keys, std::back_inserter(known));
  std::erase(known, api::kGkePackingScheduler);  // Few clusters have it.
  Conclude(it, "NoScheduler", Style::kBad,
           fmt::format("asks for the scheduler {}, which nobody serves: {}",
                       Quote(pod.spec->scheduler_name), Suggest(pod.spec->scheduler_name, known)));
  it.notes.emplace_back(
      "No scheduler has looked at it, and no SchedulerProfile has that name. Make one, or create "
      "the pod again with another schedulerName. If Berth gets the profile from --config, give "
      "that file here too.");
}

// Leaves out what admission or a DaemonSet would refuse or put back, and never has an owner give up
// its own hold. A lowered request is what the containers may
// ask for together, so without the overhead that comes on top.
scheduler::Diagnosis DiagnoseWithinAdmission(Simulation& simulation, const api::Pod& pod,
                                             codec::Value spec, const SimulationInput& input) {
  using Kind = scheduler::Edit::Kind;
  const api::Resources overhead(spec["overhead"].ResourceList());
  const auto runtime = input.snapshot.Find<RuntimeClass>(spec["runtimeClassName"].String());
  const int64_t containers = std::ssize(spec["containers"].Items());
  const bool is_daemon = !HomeOfDaemon(pod).empty();
  // Controllers whose pods run for ever may not give them one.
  const bool may_have_a_deadline = !pod.meta.controller ||
                                   pod.meta.controller->kind == api::Job::kKind.name ||
                                   FindKind(pod.meta.controller->kind, kPodControllers) == nullptr;
  const auto is_possible = [&](const scheduler::Edit& edit) {
    if (edit.kind == Kind::kDropNodeAffinity) return !is_daemon;
    if (edit.kind == Kind::kSetDeadline) return may_have_a_deadline;
    if (edit.kind == Kind::kEndReservation) {
      const auto hold = input.snapshot.Find<api::Reservation>(edit.subject);
      return !hold || !simulation.Serves(pod.spec->scheduler_name) ||
             !IsOwnerOf(*hold, pod.meta, input.snapshot);
    }
    if (edit.kind == Kind::kDropSelector)
      return !runtime || !runtime->node_selector.contains(edit.subject);
    if (edit.kind != Kind::kLowerRequest) return true;
    if (api::IsADeviceResource(edit.subject)) return false;
    int64_t least = 1;
    for (const auto& range : input.snapshot.In<LimitRange>(pod.meta.ns)) {
      least = std::max({least, api::Resources(range->pod.min)[edit.subject],
                        api::Resources(range->container.min)[edit.subject] * containers});
    }
    return edit.amount - overhead[edit.subject] >= least;
  };
  scheduler::Diagnosis found =
      Diagnose(simulation.engine().cluster(), simulation.RulesOf(pod.spec->scheduler_name),
               simulation.WithItsDevices(pod), input.now, is_possible);
  for (scheduler::Remedy& remedy : found.remedies) {
    for (scheduler::Edit& edit : remedy.edits) {
      if (edit.kind == Kind::kLowerRequest) edit.amount -= overhead[edit.subject];
    }
  }
  return found;
}

void DescribePending(Explanation& it, const api::Pod& pod, codec::Value spec,
                     const SimulationInput& input) {
  Simulation simulation(input, Simulation::Evictions::kIgnore);
  const std::string& scheduler = pod.spec->scheduler_name;
  const bool is_ours = simulation.Serves(scheduler);
  const bool is_stock = !is_ours && api::IsStockScheduler(scheduler);
  if (!is_ours && !is_stock && !pod.not_scheduled) {
    DescribeUnserved(it, simulation, pod);
    return DescribeOwnership(it, simulation, pod, input);
  }

  if (input.berth.is_down() && !is_ours) {
    Simulation as_it_stands(input, Simulation::Evictions::kIgnore,
                            Simulation::Holds::kAsShieldsStand);
    it.diagnosis = DiagnoseWithinAdmission(as_it_stands, pod, spec, input);
  } else {
    it.diagnosis = DiagnoseWithinAdmission(simulation, pod, spec, input);
  }
  DescribeByDiagnosis(it, pod, input.now);
  if (const std::string home = HomeOfDaemon(pod); !home.empty() && it.verdict == "Unschedulable") {
    ExplainAsDaemon(it, home, input.berth.is_down());
  }
  DescribeOwnership(it, simulation, pod, input);
  NoteReservedRoom(it, pod, is_ours);
  if (const api::Resources overhead(spec["overhead"].ResourceList()); !overhead.empty()) {
    it.notes.push_back(fmt::format("RuntimeClass {} adds {} to what its containers request.",
                                   spec["runtimeClassName"].View(), ShowSize(overhead)));
  }
  if (!is_ours && !is_stock) {
    it.notes.push_back(
        fmt::format("This goes by kube-scheduler's default rules. Its own scheduler, {}, says: {}",
                    scheduler, pod.not_scheduled->message));
  }
  if (is_ours && api::GangName::Of(pod.meta)) ExplainGang(it, pod, simulation, input);
  const Duration age = input.now - pod.meta.created;
  if (is_ours && input.berth.is_down()) {
    it.mood = it.mood == Style::kGood ? Style::kCaution : it.mood;
    it.notes.emplace_back("Only Berth schedules this pod, so all this is for when it is back.");
  } else if (!pod.not_scheduled && age > kUsualSilence) {
    it.notes.push_back(
        fmt::format("No scheduler has looked at it in {}. Check that {} is running{}.",
                    ShowSpan(age), is_ours ? "Berth" : "kube-scheduler",
                    is_ours ? ": kubectl get pods -n " + input.berth.ns : ""));
  }
}

void ScoreAfresh(Explanation& it, api::Pod pod, const SimulationInput& input) {
  Simulation simulation(input, Simulation::Evictions::kIgnore);
  simulation.engine().Remove(pod);
  pod.node_name.clear();
  scheduler::Diagnosis found = Diagnose(
      simulation.engine().cluster(), simulation.RulesOf(pod.spec->scheduler_name), pod, input.now);
  if (found.candidates.empty()) return;
  it.notes.emplace_back("The nodes below are as they would be if it were placed again now.");
  it.diagnosis = std::move(found);
}

}  // namespace

Explanation ExplainPod(codec::Value object, const Snapshot& visible, const SimulationInput* input) {
  const auto pod = codec::Decode<api::Pod>(object);
  Explanation it{.kind = "Pod",
                 .meta = pod.meta,
                 .conditions = codec::DecodeConditions(object["status"]["conditions"])};
  if (const std::string* slot_of = api::Find(pod.meta.annotations, "berth.dev/reservation");
      slot_of != nullptr && pod.meta.labels.contains(api::ShieldPod::kShieldLabel)) {
    Conclude(it, "Shield", Style::kPlain,
             *slot_of == api::ShieldPod::kCalendar
                 ? "only shows the room that is booked on its node to other schedulers and to "
                   "autoscalers. See berth calendar instead"
                 : fmt::format("only shows a slot of Reservation {} to other schedulers and to "
                               "autoscalers. Explain that Reservation instead",
                               *slot_of));
  } else if (const std::string* asks_for = api::Find(pod.meta.annotations, "berth.dev/pod");
             asks_for != nullptr && pod.meta.labels.contains(api::ShieldPod::kShieldLabel)) {
    Conclude(it, "Shield", Style::kPlain,
             fmt::format("only asks autoscalers for a node for pod {}. Explain that pod instead",
                         *asks_for));
  } else if (!pod.node_name.empty()) {
    DescribeBound(it, pod, object["status"]);
    NoteStay(it, pod, visible, input != nullptr ? input->now : Now());
    if (input != nullptr && !input->snapshot.Find<api::Node>(pod.node_name)) {
      it.notes.push_back(fmt::format("There is no node {}.", pod.node_name));
    }
    if (input != nullptr && !pod.finished) ScoreAfresh(it, pod, *input);
  } else if (pod.meta.deleted || pod.finished) {
    Conclude(it, "Ended", Style::kCaution, "has ended or is being deleted, and will get no node");
  } else if (!pod.spec->gates.empty()) {
    Conclude(it, "Gated", Style::kCaution,
             fmt::format("waits for whoever set {} in its spec.schedulingGates to remove that",
                         ShowList(pod.spec->gates)));
  } else if (const api::Reservation* lender = LenderThatRecallsFor(pod, visible, input)) {
    Conclude(it, "WaitingForBorrower", Style::kCaution,
             fmt::format("has a slot of Reservation {}, and waits for a pod that borrowed that "
                         "room. This takes up to {}",
                         lender->meta.name,
                         ShowSpan(std::chrono::seconds(lender->spec.lend->grace_seconds))));
  } else if (input == nullptr) {
    DescribeByStatus(it, pod, visible);
  } else {
    DescribePending(it, pod, object["spec"], *input);
  }
  return it;
}

}  // namespace berth::cli

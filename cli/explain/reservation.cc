#include <set>

#include "api/time.h"
#include "cli/explain/explanation.h"
#include "cli/explain/gang.h"
#include "cli/explain/holds.h"
#include "cli/explain/phrases.h"
#include "cli/model/simulation.h"
#include "cli/output/words.h"
#include "scheduler/reservations/probe.h"
#include "scheduler/reservations/rehearsal.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::cli {
namespace {

using ReservationPhase = api::Reservation::Phase;

void NoteSlots(Explanation& it, const api::Reservation::Status& status) {
  std::map<std::string, int> idle;
  std::vector<std::string> takers;
  int64_t pooled = 0;
  for (size_t i = 0; i < status.slots.size(); ++i) {
    const api::Reservation::Slot& slot = status.slots[i];
    pooled += status.usage[i].pods;
    if (!slot.pod_name.empty()) takers.push_back(slot.pod_name);
    if (slot.pod_name.empty() && slot.IsHeld()) ++idle[slot.node];
  }
  std::vector<std::string> nodes;
  nodes.reserve(idle.size());
  for (const auto& [node, count] : idle) nodes.push_back(fmt::format("{} ({})", node, count));
  if (!nodes.empty()) it.notes.push_back(fmt::format("Held on {}.", ShowList(nodes, 5)));
  if (!takers.empty()) it.notes.push_back(fmt::format("Claimed by {}.", ShowList(takers, 5)));
  if (pooled > 0) it.notes.push_back(fmt::format("In use by {}.", Count(pooled, "pod")));
}

void NoteCalendar(Explanation& it, const api::Reservation& reservation, Time now) {
  const api::Reservation::Status& status = reservation.status;
  if (status.booking && !status.booking->nodes.empty()) {
    const std::set<std::string> nodes(status.booking->nodes.begin(), status.booking->nodes.end());
    it.notes.push_back(fmt::format("Booked on {}.", ShowList({nodes.begin(), nodes.end()}, 5)));
  }
  if (status.ends_at > now) {
    it.notes.push_back(fmt::format("Berth evicts its pods in time to be gone by {}.",
                                   ShowMoment(*status.ends_at, now)));
  }
  if (reservation.spec.lend && !api::IsFinal(status.phase)) {
    it.notes.push_back(
        fmt::format("Borrowers use {} of its room, and an owner waits at most {} for them.",
                    ShowSize(status.lent),
                    ShowSpan(std::chrono::seconds(reservation.spec.lend->grace_seconds))));
  }
  if (!status.earliest_start) return;
  const std::optional<Time> end = reservation.spec.expires_at;
  const Duration delay =
      *status.earliest_start - reservation.spec.start_at.value_or(reservation.meta.created);
  it.advice.push_back(fmt::format("Set startAt to {}{}, the earliest that can be booked.",
                                  api::FormatTime(*status.earliest_start),
                                  end ? " and expiresAt to " + api::FormatTime(*end + delay) : ""));
}

// Ready and Booked are good when true, and all others when false.
bool IsWorthANote(const api::Condition& it) {
  if (it.type == "Ready") return !it.IsTrue() && it.reason != "NotBooked";  // Booked says why.
  return (it.type == api::kBooked) != it.IsTrue();
}

Style MoodOf(const api::Reservation::Status& status) {
  const auto is = [&](std::string_view type, std::string_view value) {
    const api::Condition* condition = api::FindCondition(status.conditions, type);
    return condition != nullptr && condition->status == value;
  };
  if (is("Ready", "True") || status.phase == ReservationPhase::kClaimed) return Style::kGood;
  if (status.phase == ReservationPhase::kPending || status.phase == ReservationPhase::kFailed ||
      is(api::kBooked, "False") || is(api::kOverbooked, "True")) {
    return Style::kBad;
  }
  return is(api::kBooked, "True") ? Style::kGood : Style::kCaution;
}

void NotePeers(Explanation& it, const api::Reservation::Status& status) {
  for (const api::Reservation::PeerAnswer& peer : status.peers) {
    if (peer.granted > 0)
      it.notes.push_back(
          fmt::format("The peer behind node {} has {} of its slots. Only owners that may be "
                      "offloaded can use those.",
                      peer.node, peer.granted));
  }
}

void NoteWaitingOwners(Explanation& it, const api::Reservation& reservation,
                       const Snapshot& visible) {
  std::vector<std::string> names;
  for (const auto& pod : visible.In<api::Pod>(reservation.meta.ns)) {
    if (!pod->node_name.empty() || pod->finished || pod->meta.deleted) continue;
    if (IsOwnerOf(reservation, pod->meta, visible)) names.push_back(pod->meta.name);
  }
  if (names.empty()) return;
  it.notes.push_back(
      fmt::format("Owners without a node: {}. For the cause, see berth explain pod/{}",
                  ShowList(names), names[0]));
}

// Why one more slot fits nowhere, if that is so.
std::optional<scheduler::Diagnosis> DiagnoseSlot(const api::ObjectMeta& meta,
                                                 const SimulationInput& input) {
  Simulation simulation(input, Simulation::Evictions::kIgnore);
  scheduler::Cluster& cluster = simulation.engine().cluster();
  const scheduler::Hold* hold = scheduler::FindHold(cluster, meta.ns, meta.uid);
  if (hold == nullptr || hold->HasEnded() || !hold->MayPlace()) return std::nullopt;
  const scheduler::Profile& profile =
      scheduler::ProfileFor(*hold, simulation.RulesOf(std::string(scheduler::kBuiltInProfile)));

  api::Pod slot{.meta = {.ns = meta.ns}};
  std::optional<scheduler::Rehearsal> rehearsal;
  if (hold->spec().like) slot = rehearsal.emplace(cluster, profile, *hold).FirstWithoutASlot();
  slot.meta.annotations[std::string(api::kClaimPolicyKey)] = "Never";
  slot.spec = scheduler::PodOfSize(hold->spec().size, *slot.spec);
  slot.spec.Edit().placement = scheduler::PlacementOf(*hold);
  slot.spec.Edit().may_preempt = false;
  const auto spares_it = [&](const scheduler::Edit& edit) {
    return edit.kind != scheduler::Edit::Kind::kEndReservation || edit.subject != meta.Key();
  };
  scheduler::Diagnosis found = Diagnose(cluster, profile, slot, input.now, spares_it);
  return found.candidates.empty() ? std::optional(std::move(found)) : std::nullopt;
}

}  // namespace

Explanation ExplainReservation(const api::Reservation& reservation, const Snapshot& visible,
                               const SimulationInput* input) {
  const api::Reservation::Status& status = reservation.status;
  const std::string subject = "Reservation " + reservation.meta.Key();
  Explanation it{.kind = "Reservation", .meta = reservation.meta, .conditions = status.conditions};
  const api::Condition* ready = api::FindCondition(status.conditions, "Ready");
  if (ready == nullptr) {
    it.verdict = "Unseen";
    it.summary = subject + " holds nothing, as Berth has not looked at it.";
    if (input == nullptr) {
      it.notes.emplace_back("Ask an admin whether Berth is running.");
    } else if (!input->berth.is_down()) {
      it.notes.push_back("Check that Berth is running: kubectl get pods -n " + input->berth.ns);
    }
    return it;
  }

  it.verdict = api::Reservation::kPhaseNames.at(static_cast<size_t>(status.phase));
  const Time now = input != nullptr ? input->now : Now();
  it.summary = fmt::format("{} {}.", subject, StandingOf(reservation, now));
  it.mood = MoodOf(status);
  NoteGroup(it, reservation, visible);
  NoteSlots(it, status);
  NoteCalendar(it, reservation, now);
  // What a firm one lacks is room for a whole window, of which the nodes of today tell nothing.
  const bool lacking = status.phase == ReservationPhase::kPending && !reservation.spec.firm;
  const bool is_capped = ready->reason == "PolicyLimit" || ready->reason == "QuotaLimit";
  const bool awaits_its_group = reservation.spec.group && ready->reason != "Unschedulable";
  if (lacking && input != nullptr && !is_capped && !awaits_its_group) {
    it.diagnosis = DiagnoseSlot(reservation.meta, *input);
  }
  if (it.diagnosis && !it.diagnosis->rejected.empty()) {
    it.summary += fmt::format(" One more fits on no node: {}.", DescribeRejections(*it.diagnosis));
  }
  for (const api::Condition& condition : status.conditions) {
    const bool is_told = &condition == ready && it.diagnosis && ready->reason == "Unschedulable" &&
                         !reservation.spec.group;
    if (!IsWorthANote(condition) || is_told) continue;
    const bool is_of_an_edit = condition.type == api::kEditRefused;
    it.notes.push_back((is_of_an_edit ? condition.type : condition.reason) + ": " +
                       condition.message);
  }
  NotePeers(it, status);
  NoteWaitingOwners(it, reservation, visible);
  if (reservation.spec.replaces && !api::IsFinal(status.phase)) {
    it.notes.push_back(fmt::format(
        "Berth made it for the replacement of pod {}. To end it: kubectl delete rsv/{} -n {}",
        reservation.spec.replaces->name, it.meta.name, it.meta.ns));
  }
  return it;
}

}  // namespace berth::cli

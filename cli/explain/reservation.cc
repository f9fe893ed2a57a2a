#include "cli/explain/explanation.h"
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

void NoteWaitingOwners(Explanation& it, const api::Reservation& reservation,
                       const Snapshot& visible) {
  std::vector<std::string> names;
  for (const auto& pod : visible.In<api::Pod>(reservation.meta.ns)) {
    if (!pod->node_name().empty() || pod->finished || pod->meta.deleted) continue;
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
  slot.spec = scheduler::PodOfSize(hold->spec().size, std::move(slot.spec));
  slot.spec.placement = scheduler::PlacementOf(*hold);
  slot.spec.may_preempt = false;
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
  it.summary = fmt::format("{} {}.", subject,
                           StandingOf(reservation, input != nullptr ? input->now : Now()));
  const bool lacking = status.phase == ReservationPhase::kPending;
  if (lacking || status.phase == ReservationPhase::kFailed) it.mood = Style::kBad;
  if (ready->IsTrue() || status.phase == ReservationPhase::kClaimed) it.mood = Style::kGood;
  NoteSlots(it, status);
  const bool is_capped = ready->reason == "PolicyLimit" || ready->reason == "QuotaLimit";
  if (lacking && input != nullptr && !is_capped) {
    it.diagnosis = DiagnoseSlot(reservation.meta, *input);
  }
  if (it.diagnosis && !it.diagnosis->rejected.empty()) {
    it.summary += fmt::format(" One more fits on no node: {}.", DescribeRejections(*it.diagnosis));
  }
  for (const api::Condition& condition : status.conditions) {
    const bool is_trouble = (&condition == ready) != condition.IsTrue();
    const bool is_told = &condition == ready && it.diagnosis && ready->reason == "Unschedulable";
    if (is_trouble && !is_told) it.notes.push_back(condition.reason + ": " + condition.message);
  }
  NoteWaitingOwners(it, reservation, visible);
  if (reservation.spec.replaces && !api::IsFinal(status.phase)) {
    it.notes.push_back(fmt::format(
        "Berth made it for the replacement of pod {}. To end it: kubectl delete rsv/{} -n {}",
        reservation.spec.replaces->name, it.meta.name, it.meta.ns));
  }
  return it;
}

}  // namespace berth::cli

#include "scheduler/reservations/hold_status.h"

#include <algorithm>
#include <ranges>

#include "scheduler/reservations/diagnostics.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

constexpr std::string_view kReady = "Ready";
constexpr std::string_view kDegraded = "Degraded";

Hold::Phase PhaseOf(const Hold& hold, Time now) {
  if (hold.HasEnded()) return *hold.end();
  if (hold.spec().start_at && now < hold.reservation().Start()) return Hold::Phase::kUpcoming;
  const bool whole = hold.CountHeld() + hold.spent() >= hold.spec().count;
  return whole ? Hold::Phase::kHeld : Hold::Phase::kPending;
}

api::Condition ReadyCondition(const Hold& hold, const std::optional<Hold::Problem>& problem) {
  if (problem) return {std::string(kReady), "False", problem->reason, problem->message};
  return {std::string(kReady), "True", "Held",
          fmt::format("{} of {} slots held{}",
                      std::ssize(hold.slots()) - hold.CountSpare() - hold.spent(),
                      hold.spec().count, hold.spent() == 0 ? "" : ", the rest claimed")};
}

// Once a stranger has got in, the condition stays, and goes on naming the last time that it did.
std::optional<api::Condition> DegradedCondition(const Hold& hold, bool ready) {
  const api::Condition* stored =
      api::FindCondition(hold.reservation().status.conditions, kDegraded);
  if (!hold.remarks.intrusion && stored == nullptr) return std::nullopt;
  const bool degraded = !ready && !hold.HasEnded() && (hold.remarks.intrusion || stored->IsTrue());
  return api::Condition{std::string(kDegraded), degraded ? "True" : "False",
                        degraded ? "RoomTaken" : "Recovered",
                        hold.remarks.intrusion ? *hold.remarks.intrusion : stored->message};
}

api::Conditions ConditionsOf(const Hold& hold, const std::optional<Hold::Problem>& exposure,
                             Time now) {
  const api::Conditions& stored = hold.reservation().status.conditions;
  api::Conditions wanted = {
      ReadyCondition(hold, hold.remarks.problem ? hold.remarks.problem : exposure)};
  if (auto degraded = DegradedCondition(hold, wanted[0].IsTrue())) wanted.push_back(*degraded);
  for (const api::Condition& advice : hold.remarks.advice.value_or(stored)) {
    if (IsAdvice(advice)) wanted.push_back(advice);
  }
  for (api::Condition& condition : wanted) {
    const api::Condition* before = api::FindCondition(stored, condition.type);
    const bool same = before != nullptr && before->status == condition.status;
    condition.last_transition = same ? before->last_transition : now;
    condition.observed_generation = hold.meta().generation;
  }
  std::ranges::copy_if(stored, std::back_inserter(wanted), [](const api::Condition& it) {
    return it.type != kReady && it.type != kDegraded && !IsAdvice(it);  // Somebody else's.
  });
  return wanted;
}

}  // namespace

api::Reservation::Status StatusOf(const Hold& hold, const std::optional<Hold::Problem>& exposure,
                                  Time now) {
  api::Reservation::Status status{
      .observed_generation = hold.meta().generation,
      .revision = hold.reservation().status.revision,
      .phase = PhaseOf(hold, now),
      .held = std::min(hold.CountHeld(), hold.spec().count),
      .claimed = hold.spent(),
      .size = hold.spec().size,
      .reuse = hold.spec().reuse,
      .conditions = ConditionsOf(hold, exposure, now),
  };
  if (hold.spec().like) {
    const Likeness* like = hold.likeness();
    const api::Reservation::Status& stored = hold.reservation().status;
    status.priority_class = hold.spec().priority_class;
    status.additions = like != nullptr ? like->additions : stored.additions;
    if (hold.spec().like->workload.kind == api::PodTemplate::kKind.name) {
      status.pod_labels = like != nullptr ? like->pod.meta.labels : stored.pod_labels;
    }
  }
  if (const std::optional<Time> expiry = hold.Expiry()) {
    status.expires_at = std::chrono::floor<std::chrono::seconds>(*expiry);
  }
  for (const Hold::Slot& slot : hold.slots() | std::views::values) {
    status.slots.push_back(slot);
    api::Reservation::SlotUsage& usage = status.usage.emplace_back();
    if (!hold.IsPool() || hold.IsSpent(slot)) continue;
    for (const Resident* resident : hold.RoomOf(slot).pods) {
      ++usage.pods;
      usage.claimed += SizeOf(resident->pod->spec);
    }
    if (usage.pods > 0) ++status.claimed;
  }
  return status;
}

}  // namespace berth::scheduler

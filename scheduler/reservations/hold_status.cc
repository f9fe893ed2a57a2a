#include "scheduler/reservations/hold_status.h"

#include <algorithm>
#include <ranges>

#include "api/time.h"
#include "scheduler/framework/feasible_nodes.h"
#include "scheduler/reservations/diagnostics.h"
#include "scheduler/reservations/peers.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

constexpr std::string_view kReady = "Ready";
constexpr std::string_view kDegraded = "Degraded";

Hold::Phase PhaseOf(const Hold& hold, Time now) {
  if (hold.HasEnded()) return *hold.end();
  const bool has_a_start = hold.booking() ? hold.slots().empty() : hold.spec().start_at.has_value();
  if (has_a_start && now < hold.Start()) return Hold::Phase::kUpcoming;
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

// A yes is given only once the next leader would know of it, and other schedulers see the room as
// taken. Two leaders may each have a booking on its way for the same room, but never two yeses.
api::Condition BookedCondition(const Hold& hold, const std::optional<Hold::Problem>& exposure) {
  const std::string type(api::kBooked);
  if (const auto& refusal = hold.answer.refusal)
    return {type, "False", refusal->reason, refusal->message};
  if (const auto why = WhyNotGranted(hold)) return {type, "Unknown", why->reason, why->message};
  if (!hold.IsPromised() && exposure) return {type, "Unknown", exposure->reason, exposure->message};
  if (!hold.IsPromised() &&
      !(hold.booking() && hold.IsBookingStored() && hold.in_group().is_stored))
    return {type, "Unknown", "Shielding", "its booking is being stored"};

  const Hold::Booking::Terms& terms = hold.booking()->terms;
  return {type, "True", "Booked",
          fmt::format("{} slot(s) from {} {}", terms.count, api::FormatTime(terms.start),
                      terms.end ? "until " + api::FormatTime(*terms.end) : "on")};
}

bool IsOfTheCalendar(const api::Condition& it) {
  return it.type == api::kBooked || it.type == api::kEditRefused || it.type == api::kOverbooked;
}

void AddCalendarConditions(const Hold& hold, const std::optional<Hold::Problem>& exposure,
                           api::Conditions& conditions) {
  if (hold.HasEnded() && hold.end() != Hold::Phase::kClaimed) return;
  if (hold.spec().firm) conditions.push_back(BookedCondition(hold, exposure));
  if (const auto& why = hold.answer.edit_refusal) {
    conditions.push_back({std::string(api::kEditRefused), "True", why->reason,
                          "it keeps what it had, since for the edit " + why->message});
  }
  const api::Condition* stored =
      api::FindCondition(hold.reservation().status.conditions, api::kOverbooked);
  const std::string overbooked =
      hold.remarks.overbooked.value_or(stored != nullptr ? stored->message : "");
  if (!overbooked.empty())
    conditions.push_back({std::string(api::kOverbooked), "True", "Overbooked", overbooked});
}

api::Conditions ConditionsOf(const Hold& hold, const std::optional<Hold::Problem>& exposure,
                             Time now) {
  const api::Conditions& stored = hold.reservation().status.conditions;
  std::optional<Hold::Problem> problem = hold.remarks.problem ? hold.remarks.problem : exposure;
  if (!problem) problem = WhyNotReadyAtPeers(hold);
  api::Conditions wanted = {ReadyCondition(hold, problem)};
  if (auto degraded = DegradedCondition(hold, wanted[0].IsTrue())) wanted.push_back(*degraded);
  AddCalendarConditions(hold, exposure, wanted);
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
    return it.type != kReady && it.type != kDegraded && !IsAdvice(it) &&
           !IsOfTheCalendar(it);  // Somebody else's.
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
      .ends_at = hold.ends_at(),
      .booking = hold.booking(),
      .earliest_start = hold.HasEnded() ? std::nullopt : hold.answer.earliest_start,
      .lent = hold.Lent(),
      .size = hold.spec().size,
      .reuse = hold.spec().reuse,
      .peers = AnswersToKeep(hold),
      .conditions = ConditionsOf(hold, exposure, now),
  };
  if (hold.spec().like) {
    const Likeness* like = hold.likeness();
    const api::Reservation::Status& stored = hold.reservation().status;
    status.priority_class = hold.spec().priority_class;
    status.additions = like != nullptr ? like->additions : stored.additions;
    if (KnowsItsPodsByLabels(*hold.spec().like)) {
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
      usage.claimed += SizeOf(*resident->pod->spec);
    }
    if (usage.pods > 0) ++status.claimed;
  }
  return status;
}

bool IsNews(const api::Reservation::Status& status, const api::Reservation::Status& stored) {
  if (status.conditions == stored.conditions) return status != stored;
  api::Reservation::Status as_before = status;
  for (api::Condition& it : as_before.conditions) {
    const api::Condition* before = api::FindCondition(stored.conditions, it.type);
    if (before != nullptr && GivesTheSameReasons(before->message, it.message))
      it.message = before->message;
  }
  return as_before != stored;
}

}  // namespace berth::scheduler

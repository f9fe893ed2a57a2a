#include "scheduler/reservations/calendar/overbooking.h"

#include <fmt/format.h>

#include "scheduler/reservations/calendar/window_planner.h"
#include "scheduler/reservations/decisions.h"
#include "scheduler/reservations/probe.h"
#include "scheduler/reservations/slot_size.h"
#include "scheduler/reservations/state.h"

namespace berth::scheduler {
namespace {

constexpr Duration kPauseBetweenRounds = std::chrono::seconds(1);

// A hold costs up to four plans, and no pod is scheduled meanwhile.
constexpr int64_t kNodesPerBurst = 5000;
constexpr Duration kPauseBetweenBursts = std::chrono::milliseconds(500);

bool LacksRoom(const Hold& hold) {
  return !hold.spec().firm && !hold.spec().replaces && !hold.HasEnded() && hold.MayPlace() &&
         hold.reservation().errors.empty() && hold.CountHeld() + hold.spent() < hold.spec().count;
}

}  // namespace

void Overbooking::OnReview(Hold& hold) {
  if (LacksRoom(hold)) {
    has_anything_changed_ |=
        wanting_.emplace(hold.meta().ns, hold.meta().uid).second || hold.IsEdited();
    return;
  }
  has_anything_changed_ |= wanting_.erase({hold.meta().ns, hold.meta().uid}) != 0;
  hold.remarks.overbooked = "";
}

std::optional<Time> Overbooking::NextDue() const {
  const bool has_work = !round_.empty() || (has_anything_changed_ && !wanting_.empty());
  return has_work ? std::optional(not_before_) : std::nullopt;
}

void Overbooking::Step(const Profile& profile, Time now, Decisions& decisions) {
  if (round_.empty()) {
    for (const auto& [ns, uid] : wanting_)
      round_.insert(HoldRank::Of(*FindHold(cluster_, ns, uid)));
    has_anything_changed_ = false;
    nodes_in_burst_ = 0;
  }
  const HoldRank rank = round_.extract(round_.begin()).value();
  if (Hold* hold = FindHold(cluster_, rank.ns, rank.uid); hold != nullptr && LacksRoom(*hold)) {
    std::string why = WhyOverbooked(*hold, ProfileFor(*hold, profile), now);
    if (hold->remarks.overbooked != why)
      decisions.emplace_back(StoreReservation{hold->meta().Key()});
    hold->remarks.overbooked = std::move(why);
  }

  nodes_in_burst_ += cluster_.nodes().rows();
  if (round_.empty()) {
    pencilled_.clear();
    not_before_ = now + kPauseBetweenRounds;
  } else if (nodes_in_burst_ >= kNodesPerBurst) {
    nodes_in_burst_ = 0;
    not_before_ = now + kPauseBetweenBursts;
  }
}

// First beside today's pods, and then, as those may have gone by the time, without them.
std::string Overbooking::WhyOverbooked(const Hold& hold, const Profile& profile, Time now) {
  const Window window{std::max(hold.spec().start_at.value_or(now), now),
                      hold.Expiry().value_or(kNever)};
  if (window.from >= window.until) return {};
  Outlook outlook{.window = window,
                  .trust = Outlook::Trust::kAnswer,
                  .now = now,
                  .evictions_from = now,
                  .planned = &hold,
                  .pencilled = &pencilled_,
                  .as_if_nobody_kept = true,
                  .is_in_way_of_later_bookings = !hold.ends_at()};

  WindowPlan beside;
  int64_t lacking_alone = 0;
  for (const bool without_other_pods : {false, true}) {
    outlook.without_other_pods = without_other_pods;
    outlook.without_reservations = false;
    beside = PlanWindow(cluster_, profile, outlook, random_);
    if (beside.lacking == 0) break;
    outlook.without_reservations = true;
    lacking_alone = PlanWindow(cluster_, profile, outlook, random_).lacking;
    if (lacking_alone < beside.lacking) break;
  }

  // What it holds is in the ledger already.
  for (const Hold::Slot& slot : hold.slots() | std::views::values) {
    const auto planned = std::ranges::find(beside.nodes, slot.node);
    if (planned != beside.nodes.end() && !slot.gathering) beside.nodes.erase(planned);
  }
  const Amounts each = cluster_.ledger.Measure(PodOfSize(hold.spec().size));
  for (const std::string& node : beside.nodes) pencilled_[node].emplace_back(window, each);

  if (beside.lacking <= lacking_alone) return {};
  return fmt::format(
      "other Reservations leave no room for {} of its {} slots on the nodes that exist",
      beside.lacking - lacking_alone, hold.spec().count);
}

}  // namespace berth::scheduler

#include "scheduler/reservations/calendar/booker.h"

#include <algorithm>

#include <fmt/format.h>

#include "api/time.h"
#include "scheduler/reservations/calendar/earliest_start.h"
#include "scheduler/reservations/calendar/window_limits.h"
#include "scheduler/reservations/groups/group_booking.h"
#include "scheduler/reservations/peers.h"

namespace berth::scheduler {
namespace {

using BookingTerms = api::Reservation::Booking::Terms;

// An earliest start that counts on evictions must still be true when a person asks for it.
constexpr Duration kTimeToAsk = std::chrono::seconds(30);

Time RoomEnds(const BookingTerms& terms) {
  return terms.at_end == api::Reservation::AtEnd::kEvict ? terms.end.value_or(kNever) : kNever;
}

bool IsWithin(const BookingTerms& wish, const BookingTerms& booked) {
  return wish.start >= booked.start && RoomEnds(wish) <= RoomEnds(booked) &&
         wish.end.value_or(kNever) <= booked.end.value_or(kNever) && wish.count <= booked.count &&
         booked.size.Contains(wish.size) && wish.placement == booked.placement &&
         wish.spread_by == booked.spread_by && wish.pack_by == booked.pack_by;
}

// For a Reservation that isn't firm.
void ReviseEnd(Cluster& cluster, Hold& hold, Time now) {
  hold.answer = {};
  if (!hold.ends_at() && hold.spec().at_end == api::Reservation::AtEnd::kKeep) return;
  const Time wished = RoomEnds(hold.Wish());
  const Time known = hold.ends_at().value_or(kNever);
  if (const auto node = wished > known
                            ? FindClash(cluster, hold, {std::max(known, now), wished}, now)
                            : std::nullopt) {
    hold.answer.edit_refusal = {"NoRoom", fmt::format("its room on node {} is booked after {}.",
                                                      *node, api::FormatTime(known))};
    return;
  }
  hold.SetEnd(wished == kNever ? std::nullopt : std::optional(wished));
}

BookingTerms Delayed(BookingTerms terms, Duration delay) {
  terms.start += delay;
  if (terms.end) *terms.end += delay;
  return terms;
}

Hold::Problem NoWorkload(const Hold& hold) {
  return hold.workload_problem.value_or(
      Hold::Problem{"WorkloadNotFound", "its workload is unknown"});
}

}  // namespace

void Booker::Answer() {
  const Terms wish = hold_.Wish();
  const bool is_edit = hold_.booking().has_value();
  hold_.answer.edit_refusal.reset();
  hold_.answer.earliest_start.reset();
  if (is_edit && wish == hold_.booking()->terms) return;
  if (is_edit && IsWithin(wish, hold_.booking()->terms)) return Commit(wish, MovableNodesOf(hold_));

  // This would say yes, and the peer might then say no.
  if (is_edit && hold_.IsPromised() && HasRoomAtAPeer(hold_)) {
    hold_.answer.edit_refusal = {
        "AtAPeer", "a peer would have to agree, and there a booking can only shrink."};
    return;
  }

  hold_.Weigh(true);
  const std::optional<Hold::Problem> refusal = TryToBook(wish);
  if (refusal && hold_.MayPlace() && hold_.slots().empty())
    hold_.answer.earliest_start = EarliestStart(wish);
  hold_.Weigh(false);

  if (!refusal) hold_.answer.refusal.reset();
  (is_edit ? hold_.answer.edit_refusal : hold_.answer.refusal) = refusal;
}

std::optional<Hold::Problem> Booker::Propose(Duration delay) {
  const Terms terms = Delayed(hold_.Wish(), delay);
  if (terms.end.value_or(terms.start) > api::kLastTime) return {{"NoRoom", "that is too late"}};
  return TryToBook(terms);
}

std::optional<Hold::Problem> Booker::TryToBook(const Terms& wish) {
  if (!hold_.MayPlace() && CountMovable(hold_, wish.count) > 0) return NoWorkload(hold_);
  const WindowLimits limits = WindowLimits::For(cluster_, hold_, /*is_new=*/true, now_);
  if (auto why = limits.WhyNot(hold_, wish)) return why;

  WindowPlan plan = PlanGently(OutlookOn(wish));
  if (plan.IsWhole()) {
    if (auto why = limits.WhyNotOn(plan.nodes, hold_, {wish.start, RoomEnds(wish)})) return why;
    Commit(wish, std::move(plan.nodes));
    return std::nullopt;
  }
  Hold::Problem why = WhyNoRoom(wish, plan);
  why.message += WhatKeepDoes(wish);
  return why;
}

void Booker::Repair() {
  const Terms terms = hold_.booking()->terms;
  if (auto why = WindowLimits::For(cluster_, hold_, /*is_new=*/false, now_).WhyNot(hold_, terms))
    return GiveUp(std::move(*why));
  if (!hold_.MayPlace()) return GiveUp(NoWorkload(hold_));

  WindowPlan plan = PlanGently(OutlookOn(terms));
  plan.clash.clear();  // A slot with pods in it stays with them.
  std::optional<Hold::Problem>& refusal = hold_.answer.refusal = std::nullopt;
  if (!plan.IsWhole()) {
    refusal = WhyNoRoom(terms, plan);
    refusal->message = "it lost room that it had booked, and " + refusal->message;
  }
  if (refusal && hold_.slots().empty()) return GiveUp(*refusal);
  Commit(terms, std::move(plan.nodes));
}

void Booker::MoveLateSlots() {
  const Terms terms = hold_.booking()->terms;
  WindowPlan plan = PlanWindow(cluster_, profile_, OutlookOn(terms), random_);
  if (plan.lacking == 0) Commit(terms, std::move(plan.nodes));
}

// Slots that are in use stay, and so does their booking.
void Booker::GiveUp(Hold::Problem why) {
  Commit(hold_.booking()->terms, {});
  for (const Hold::Slot& slot : hold_.UnspentSlots()) {
    if (hold_.IsIdle(slot)) hold_.Drop(slot.id);
  }
  hold_.answer.refusal = std::move(why);
  if (!hold_.slots().empty()) return;
  hold_.Book(std::nullopt);
  hold_.answer.edit_refusal.reset();
  hold_.needs_answer = true;
}

Outlook Booker::OutlookOn(const Terms& terms) const {
  return {.window = {std::max(terms.start, now_), RoomEnds(terms)},
          .trust = Outlook::Trust::kAnswer,
          .now = now_,
          .evictions_from = now_,
          .victims_gone_by = terms.start,
          .planned = &hold_,
          .with_gatherers = !hold_.booking()};
}

WindowPlan Booker::PlanGently(Outlook outlook) {
  WindowPlan plan = PlanWindow(cluster_, profile_, outlook, random_);
  if (plan.IsWhole() || !hold_.terms.may_preempt) return plan;
  outlook.preemptors = {&hold_};
  return PlanWindow(cluster_, profile_, outlook, random_);
}

Hold::Problem Booker::WhyNoRoom(const Terms& terms, const WindowPlan& plan) const {
  if (!plan.clash.empty())
    return {"NoRoom", fmt::format("the room of its pods on node {} is not free for all of that.",
                                  plan.clash)};
  const std::string& pin = hold_.spec().placement.node_name;
  const bool lacks_its_node = !pin.empty() && !cluster_.nodes().Find(pin);
  return {
      "NoRoom",
      fmt::format("{} of {} slots have no room for the whole window: {}", plan.lacking, terms.count,
                  lacks_its_node ? "there is no node " + pin + "." : plan.rejections)};
}

std::string Booker::WhatKeepDoes(const Terms& wish) {
  Outlook outlook = OutlookOn(wish);
  if (outlook.window.until == kNever && wish.end) {
    outlook.window.until = *wish.end;
    if (PlanGently(outlook).IsWhole())
      return " A later window is booked, and with atEnd: Keep its pods could still be there then; "
             "atEnd: Evict would fit.";
  }
  outlook.as_if_nobody_kept = true;
  if (!PlanGently(outlook).IsWhole()) return {};
  return " An earlier Reservation has atEnd: Keep, so its pods may stay in that room for ever.";
}

std::vector<Duration> Booker::LikelyDelays(const Terms& wish) {
  std::optional<Duration> length;
  if (wish.end) length = *wish.end - wish.start;
  Outlook ahead = OutlookOn(wish);
  ahead.window.until = ahead.victims_gone_by = kNever;
  ahead.evictions_from = std::chrono::ceil<std::chrono::minutes>(now_ + kTimeToAsk);
  if (hold_.terms.may_preempt) ahead.preemptors = {&hold_};

  const WindowLimits limits = WindowLimits::For(cluster_, hold_, /*is_new=*/true, now_);
  std::vector<Duration> delays;
  for (const Time start :
       LikelyStarts(cluster_, profile_, ahead, RoomEnds(wish) == kNever ? std::nullopt : length,
                    limits.Openings(hold_, length))) {
    delays.push_back(start - wish.start);
  }
  return delays;
}

std::optional<Time> Booker::EarliestStart(const Terms& wish) {
  const WindowLimits limits = WindowLimits::For(cluster_, hold_, /*is_new=*/true, now_);
  for (const Duration delay : LikelyDelays(wish)) {
    const Terms later = Delayed(wish, delay);
    const Time start = later.start;
    if (later.end.value_or(start) > api::kLastTime || limits.WhyNot(hold_, later)) continue;
    const WindowPlan plan = PlanGently(OutlookOn(later));
    if (plan.IsWhole() && !limits.WhyNotOn(plan.nodes, hold_, {start, RoomEnds(later)}))
      return start;
  }
  return std::nullopt;
}

// Idle slots that are where the plan wants them stay open. While the plan is short, so do those
// that have part of their room, or a node that may suit again.
void Booker::Commit(const Terms& terms, std::vector<std::string> nodes) {
  const int64_t wanted = CountMovable(hold_, terms.count);
  nodes.resize(std::min<int64_t>(std::ssize(nodes), wanted));
  int64_t lacking = wanted - std::ssize(nodes);
  const bool is_open = now_ >= terms.start - kOpening;

  for (const Hold::Slot& slot : hold_.UnspentSlots()) {
    const auto planned = std::ranges::find(nodes, slot.node);
    if (!hold_.IsMovable(slot)) {
      if (slot.pod_uid.empty() && !slot.undersized) hold_.Resize(slot.id, terms.size);
    } else if (planned != nodes.end() && is_open && slot.IsHeld() &&
               slot.size.Contains(terms.size)) {
      nodes.erase(planned);
      hold_.Resize(slot.id, terms.size);
    } else if (planned != nodes.end() || !is_open || lacking-- <= 0) {
      hold_.Drop(slot.id);
    }
  }
  const std::vector<Hold::Slot> kept = hold_.UnspentSlots();
  for (const Hold::Slot& slot : kept | std::views::reverse) {
    if (std::ssize(hold_.slots()) > terms.count && slot.pod_uid.empty()) hold_.Drop(slot.id);
  }
  std::ranges::sort(nodes);
  hold_.Book({{terms, std::move(nodes)}});
}

void ReviseWindow(Cluster& cluster, const Profile& profile, Hold& hold, std::minstd_rand& random,
                  Time now) {
  const api::Reservation::Spec& stated = hold.reservation().spec;
  if (!hold.reservation().errors.empty()) {
    hold.needs_answer = false;
    if (stated.firm && !hold.booking())
      hold.answer = {.refusal = {{"InvalidSpec", "its spec has errors"}}};
    return;
  }
  // Pods that were let stay are not evicted for an end that has passed.
  if (hold.HasEnded() && !hold.ends_at() && RoomEnds(hold.Wish()) <= now) return;
  // An edit that was refused while it lasted doesn't bring it back afterwards.
  const bool is_over = hold.HasEnded() && hold.end() != Hold::Phase::kClaimed;
  if (is_over && !hold.IsEdited()) return;
  if (hold.booking() && (is_over || !stated.firm)) hold.Book(std::nullopt);

  if (!stated.firm) return ReviseEnd(cluster, hold, now);
  if (!hold.booking() && !cluster.ledger.HasRoomsOf(hold.meta().uid)) hold.SetEnd(std::nullopt);
  if (!std::exchange(hold.needs_answer, false) || is_over) return;
  hold.is_doubted |= hold.booking() && hold.answer.refusal;
  if (!hold.booking() && hold.Expiry().value_or(kNever) <= now) return;
  if (!hold.booking() && hold.spec().group && !HoldGroup::Of(cluster, hold).IsFormed())
    return BookGroup(cluster, HoldGroup::Of(cluster, hold), random, now);
  Booker(cluster, profile, hold, random, now).Answer();
}

}  // namespace berth::scheduler

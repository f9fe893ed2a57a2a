#include "scheduler/reservations/calendar/opening.h"

#include <algorithm>

#include <fmt/format.h>

#include "api/time.h"
#include "scheduler/reservations/calendar/booker.h"
#include "scheduler/reservations/calendar/booking_verification.h"
#include "scheduler/reservations/rehearsal.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

// A try at moving late slots plans all of the hold's, so the pause after it grows with their
// number.
constexpr Duration kPausePerSlot = std::chrono::milliseconds(10);

bool IsShortOfNodes(const Hold& booked) {
  const int64_t sound = std::ranges::count_if(
      booked.slots() | std::views::values,
      [&](const Hold::Slot& it) { return it.IsHeld() || !booked.IsMovable(it); });
  return sound + std::ssize(booked.booking()->nodes) < booked.spec().count;
}

// Borrowers are in nobody's way while their lenders are there.
bool HasRoomToOpen(const Cluster& cluster, NodeIndex node, const Amounts& slot) {
  const Calendar& calendar = CalendarOf(cluster);
  const Page& page = calendar.PageOf(node);
  Amounts wanted = slot;
  for (const Transient& it : page.pods) {
    if (it.stay.IsBorrowed() && page.FindHold(it.stay.lender) != nullptr)
      wanted.Add(it.resident->amounts, -1);
  }
  const Forecast forecast = calendar.ForecastOf(node);
  return std::ranges::all_of(slot, [&](Amounts::Entry it) {
    return cluster.ledger.Allocatable(it.id)[node] == 0 ||
           wanted[it.id] <= calendar.SpareOn(node, forecast, it.id);
  });
}

void OpenSlots(Cluster& cluster, const Profile& profile, Hold& hold, Time now) {
  api::Reservation::Booking booking = *hold.booking();
  const Amounts each = cluster.ledger.Measure(PodOfSize(booking.terms.size));
  std::set<std::string> cleared(booking.nodes.begin(), booking.nodes.end());
  std::erase_if(cleared, [&](const std::string& name) {
    const std::optional<NodeIndex> node = cluster.nodes().Find(name);
    return !node || HasYetToPreempt(cluster, profile, hold, *node, now);
  });
  std::erase_if(booking.nodes, [&](const std::string& name) {
    if (!cleared.contains(name) ||
        !(hold.IsAtAPeer(name) || HasRoomToOpen(cluster, *cluster.nodes().Find(name), each)))
      return false;
    hold.Place(name, /*gathering=*/false);
    return true;
  });
  hold.Book(std::move(booking));
}

// It names no pod of another namespace.
Hold::Problem WhyLate(const Cluster& cluster, const Hold& hold) {
  const std::vector<std::string>& nodes = hold.booking()->nodes;
  std::string what = "a pod that should have gone";
  for (const Transient& it : CalendarOf(cluster).PageOf(nodes[0]).pods) {
    const api::ObjectMeta& pod = it.resident->pod->meta;
    if (!pod.deleted) continue;
    what = fmt::format("{}, which is still terminating,",
                       pod.ns == hold.meta().ns ? "pod " + pod.name : "a pod of another namespace");
    break;
  }
  return {"WaitingForPod", fmt::format("{} of {} slots wait, the first for {} to leave node {}",
                                       nodes.size(), hold.spec().count, what, nodes[0])};
}

std::optional<Hold::Problem> WhyNotReady(const Cluster& cluster, const Hold& hold, bool is_open) {
  if (const auto& refusal = hold.answer.refusal) return {{"NotBooked", refusal->message}};
  if (!is_open)
    return {
        {"Upcoming", "its room is booked from " + api::FormatTime(hold.booking()->terms.start)}};
  if (!hold.booking()->nodes.empty()) return WhyLate(cluster, hold);
  if (const int64_t unsound = hold.spec().count - hold.spent() - hold.CountHeld(); unsound > 0)
    return {{"Gathering", fmt::format("{} of {} slots have only part of their room", unsound,
                                      hold.spec().count)}};
  return hold.workload_problem;
}

// Somebody who only wanted the answer has withdrawn it by then.
Time WhenItAsksForNodes(const Hold& hold) {
  return std::max(hold.reservation().Start(), hold.meta().created + std::chrono::seconds(10));
}

// All slots are booked at once, so a node for only those that lack one would not be bought.
int64_t CountToAskFor(const Hold& hold, Time now) {
  const bool nodes_would_help = hold.answer.refusal && hold.answer.refusal->reason == "NoRoom" &&
                                hold.spec().placement.node_name.empty();
  if (!nodes_would_help || now < WhenItAsksForNodes(hold)) return 0;
  return std::max<int64_t>(hold.spec().count - hold.spent() - hold.CountHeld(), 0);
}

}  // namespace

bool IsLate(const Hold& hold, Time now) {
  return hold.booking() && !hold.booking()->nodes.empty() && hold.booking()->terms.start <= now;
}

std::optional<Time> KeepBooking(Cluster& cluster, const Profile& profile, Hold& hold,
                                std::minstd_rand& random, Time now) {
  Booker booker(cluster, profile, hold, random, now);
  const bool is_doubted = std::exchange(hold.is_doubted, false);
  if (hold.booking() && !hold.slots().empty()) JudgeByRehearsal(cluster, profile, hold, now);
  if (hold.booking() && (is_doubted || (IsShortOfNodes(hold) && !hold.answer.refusal)))
    booker.Repair();

  const bool is_open = hold.booking() && (now >= hold.Start() || !hold.slots().empty());
  std::optional<Time> again;
  if (is_open && !hold.booking()->nodes.empty()) {
    OpenSlots(cluster, profile, hold, now);
    hold.next_move = std::max(hold.next_move, hold.booking()->terms.start);
    if (IsLate(hold, now) && hold.next_move <= now) {
      booker.MoveLateSlots();
      OpenSlots(cluster, profile, hold, now);
      hold.next_move = now + hold.spec().count * kPausePerSlot;
    } else if (!hold.booking()->nodes.empty()) {
      again = hold.next_move;
    }
  } else if (!is_open && now < hold.Start()) {
    again = hold.Start();
  }

  hold.remarks.problem = WhyNotReady(cluster, hold, is_open);
  hold.remarks.fit_nowhere = CountToAskFor(hold, now);
  if (hold.answer.refusal && now < WhenItAsksForNodes(hold))
    again = Earliest(again, WhenItAsksForNodes(hold));
  return again;
}

}  // namespace berth::scheduler

#include "scheduler/reservations/calendar/booking_verification.h"

#include <algorithm>

#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/peers.h"
#include "scheduler/reservations/probe.h"
#include "scheduler/reservations/slot_verification.h"
#include "scheduler/reservations/state.h"

namespace berth::scheduler {
namespace {

constexpr Duration kPauseForAKubelet = std::chrono::seconds(1);
constexpr Duration kPauseBetweenClearings = std::chrono::seconds(10);

// In the order in which they lose their room. An edit that waits may be one that gave room up,
// which an earlier leader has booked again.
std::vector<Hold*> BookedOn(Cluster& cluster, const Page& page) {
  std::vector<Hold*> holds;
  for (const auto& [uid, booking] : page.bookings)
    holds.push_back(FindHold(cluster, booking.hold->meta().ns, uid));
  std::ranges::sort(holds, std::greater(), [](const Hold* it) {
    return std::tuple(!it->IsPromised(), it->IsEdited(), HoldRank::Of(*it));
  });
  return holds;
}

// A pod that can't be gone by the start counts, whoever has told it to go. What is a little late
// still has the handover's time to spare.
Outlook BeforeItPreempts(const Hold& hold, Time now) {
  return {.window = {std::max(BookedWindowOf(hold).from, now), BookedWindowOf(hold).until},
          .trust = Outlook::Trust::kAnswer,
          .now = now - kOpening,
          .evictions_from = now - kOpening};
}

bool StillFits(Cluster& cluster, const Profile& profile, const Hold& hold, NodeIndex node,
               Outlook outlook) {
  const Page& page = CalendarOf(cluster).PageOf(node);
  Calendar::View view(CalendarOf(cluster));
  view.Set(std::move(outlook), node);
  WhatIf what_if(cluster.ledger);
  what_if.Surcharge(node, page.bookings.at(hold.meta().uid).each, -1);
  return Probe(cluster, ProfileFor(hold, profile), hold.spec().size, PlacementOf(hold),
               kAboveShields)
      .Fits(node);
}

// If it can, among the pods whose grace still fits before the start.
std::optional<Preempt> FindVictimsFor(Cluster& cluster, const Profile& profile, const Hold& hold,
                                      NodeIndex node, std::minstd_rand& random, Time now) {
  const Page& page = CalendarOf(cluster).PageOf(node);
  Calendar::View view(CalendarOf(cluster));
  view.Set(BeforeItPreempts(hold, now), node);

  WhatIf what_if(cluster.ledger);
  what_if.Surcharge(node, page.bookings.at(hold.meta().uid).each, -1);
  // Preemption takes it that a slot which gathers gets the victims' room. Here none will.
  for (const auto& [key, slot] : page.slots) {
    if (!slot.goal.empty()) what_if.StopGathering(key);
  }
  api::Placement placement = PlacementOf(hold);
  placement.node_name = cluster.nodes().Name(node);
  Probe probe(cluster, ProfileFor(hold, profile), hold.spec().size, std::move(placement),
              hold.terms.priority);

  const auto is_too_slow = [&](const api::Pod& it) {
    return it.meta.deleted || EvictionFor(hold.booking()->terms.start, it) + kOpening < now;
  };
  if (std::optional<Preempt> in_time = probe.FindVictims(hold, now, random, is_too_slow))
    return in_time;
  std::optional<Preempt> late = probe.FindVictims(hold, now, random);
  if (late)
    std::erase_if(late->victims,
                  [](const Preempt::Victim& it) { return it.pod->meta.deleted.has_value(); });
  return late && !late->victims.empty() ? late : std::nullopt;
}

// The UIDs of pods that the kubelet has yet to admit. It refuses one that came past every scheduler
// for room that a shield has.
std::set<std::string> YetToPassTheShield(const Cluster& cluster, NodeIndex node) {
  std::set<std::string> uids;
  for (const Resident* it : cluster.ledger.PodsOn(node)) {
    if (ShieldPodsOf(cluster).enabled && !it->pod->node_name.empty() && !it->pod->started &&
        !it->slot)
      uids.insert(it->pod->meta.uid);
  }
  return uids;
}

// When the next pod that is counted on turns overdue.
std::optional<Time> NextOverdue(const Page& page, const Catalog& catalog, Time now) {
  std::optional<Time> next;
  for (const Transient& pod : page.pods) {
    if (const std::optional<Time> overdue = pod.OverdueAt(catalog); overdue > now)
      next = Earliest(next, overdue);
  }
  return next;
}

}  // namespace

bool HasYetToPreempt(Cluster& cluster, const Profile& profile, const Hold& hold, NodeIndex node,
                     Time now) {
  std::minstd_rand any;
  return hold.terms.may_preempt && !hold.IsAtAPeer(cluster.nodes().Name(node)) &&
         FindVictimsFor(cluster, profile, hold, node, any, now);
}

BookingsVerdict VerifyBookingsOn(Cluster& cluster, const Profile& profile, const std::string& name,
                                 std::minstd_rand& random, Time now) {
  const Page& page = CalendarOf(cluster).PageOf(name);
  if (page.bookings.empty()) return {};
  const std::optional<NodeIndex> node = cluster.nodes().Find(name);
  BookingsVerdict verdict{.holds_until = NextOverdue(page, cluster.catalog, now)};

  const std::vector<Hold*> holds = BookedOn(cluster, page);
  for (Hold* hold : holds) {
    if (BookedWindowOf(*hold).until <= now) continue;
    if (!node) return {.broken = hold};
    if (hold->IsAtAPeer(name)) {
      if (PeerStillSuits(cluster, *hold, *node)) continue;
      return {.broken = hold};
    }
    Outlook outlook = PromisedOutlook(page, BookedWindowOf(*hold), now);
    if (StillFits(cluster, profile, *hold, *node, outlook)) continue;

    const std::set<std::string> newcomers = YetToPassTheShield(cluster, *node);
    outlook.gone = &newcomers;
    if (newcomers.empty() || !StillFits(cluster, profile, *hold, *node, outlook))
      return {.broken = hold};
    verdict.holds_until = Earliest(verdict.holds_until, now + kPauseForAKubelet);
  }
  for (Hold* hold : holds) {
    if (hold->Start() <= now) verdict.late.push_back(hold);
    if (!hold->terms.may_preempt || hold->IsAtAPeer(name)) continue;
    std::optional<Preempt> preemption =
        node ? FindVictimsFor(cluster, profile, *hold, *node, random, now) : std::nullopt;
    if (!preemption) continue;

    Time due = kNever;
    for (const Preempt::Victim& it : preemption->victims)
      due = std::min(due, EvictionFor(hold->booking()->terms.start, *it.pod));
    if (due <= now) verdict.preemptions.push_back(std::move(*preemption));
    verdict.holds_until =
        Earliest(verdict.holds_until, due <= now ? now + kPauseBetweenClearings : due);
  }
  return verdict;
}

}  // namespace berth::scheduler

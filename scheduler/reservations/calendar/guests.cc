// Pods that fit nowhere for good may use room that is booked or held, for as long as it isn't
// needed.

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "api/time.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/framework/registry.h"
#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/state.h"

namespace berth::scheduler {
namespace {

std::vector<NodeIndex> VacantNodes(const Cycle& cycle, const FeasibleNodes& feasible_nodes) {
  const bool is_a_slot = cycle.pod().meta.uid.empty();
  if (is_a_slot || cycle.slots().are_required || !cycle.ledger().HasRooms()) return {};
  std::vector<NodeIndex> nodes = feasible_nodes.CurableByEviction();
  std::erase_if(nodes, [&](NodeIndex it) { return !cycle.ledger().IsVacant(it, cycle.amounts()); });
  return nodes;
}

// A View leaves the cluster as it found it, as a WhatIf does.
Calendar& CalendarToView(const Cycle& cycle) {
  return const_cast<Calendar&>(CalendarOf(cycle.cluster()));
}

std::optional<NodeIndex> BestOf(Cycle& cycle, Nodes nodes) {
  std::minstd_rand ties(std::hash<std::string>()(cycle.pod().meta.uid));
  return nodes.empty() ? std::nullopt : cycle.BestThatFits(nodes, ties);
}

bool IsGatheringForLater(const Page::Slot& slot, Time end) {
  const std::optional<Time> needed =
      std::max(slot.hold->spec().start_at, slot.hold->in_group().room_expected);
  return !slot.goal.empty() && needed && end <= *needed;
}

bool MayOpenReservedRoom(const Cluster& cluster, const Change& change) {
  return (change.MayMakeRoom() || change.kind == Change::Kind::kSlotOpened) &&
         HasHeldOrBookedRoom(cluster, change.node);
}

class Backfill : public Plugin {
 public:
  std::string PostFilter(Cycle& cycle, const FeasibleNodes& feasible_nodes) const override {
    const Time now = cycle.attempt().started;
    const std::optional<Time> deadline = DeadlineIfBound(cycle.pod(), cycle.catalog(), now);
    if (!deadline || *deadline <= now) return {};
    const Time end = std::chrono::ceil<std::chrono::seconds>(EndAfter(*deadline, cycle.pod()));

    Calendar& calendar = CalendarToView(cycle);
    std::vector<NodeIndex> nodes = VacantNodes(cycle, feasible_nodes);
    std::erase_if(nodes,
                  [&](NodeIndex it) { return !IsNeededOnlyLater(calendar.PageOf(it), end); });
    Calendar::View view(calendar);
    view.Set({.window = {.until = end}}, nodes);
    WhatIf what_if = cycle.Suppose();
    for (const NodeIndex node : nodes) {
      for (const auto& [key, slot] : calendar.PageOf(node).slots) {
        if (IsGatheringForLater(slot, end)) what_if.Release(key);
      }
    }
    if (const std::optional<NodeIndex> node = BestOf(cycle, nodes)) {
      cycle.state.Get<Choice>() = {
          .node = *node, .annotations = {{std::string(api::kEndsAtKey), api::FormatTime(end)}}};
    }
    return {};
  }

  bool Heeds(const Cluster& cluster, const Change& change) const override {
    return MayOpenReservedRoom(cluster, change);
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    return DeadlineIfBound(cycle.pod(), cycle.catalog(), Time()) &&
           cycle.ledger().IsVacant(change.node, cycle.amounts()) &&
           IsNeededOnlyLater(CalendarOf(cycle.cluster()).PageOf(change.node), Time());
  }

 private:
  static bool IsNeededOnlyLater(const Page& page, Time end) {
    return !page.bookings.empty() ||
           std::ranges::any_of(page.slots | std::views::values,
                               [&](const Page::Slot& it) { return IsGatheringForLater(it, end); });
  }
};

// An owner recalls borrowers for their room alone, so they may be in its way in no other manner.
bool CouldKeepAnOwnerOut(const api::Pod& pod) {
  return !pod.spec->ports.empty() ||
         std::ranges::any_of(pod.spec->affinity, [](const api::AffinityTerm& it) {
           return it.anti && it.IsRequired();
         });
}

bool LendsTo(const Cycle& cycle, const Hold& hold) {
  const std::optional<api::Reservation::Lend>& lend = hold.spec().lend;
  if (!lend || hold.HasEnded() || !hold.reservation().errors.empty()) return false;
  const auto ns = cycle.catalog().Find<api::Namespace>(cycle.pod().meta.ns);
  return (ns ? lend->namespaces.Matches(ns->meta.labels) : lend->namespaces.requirements.empty()) &&
         cycle.pod().spec->grace <= std::chrono::seconds(lend->grace_seconds) &&
         !hold.IsClosingFor(cycle.pod(), cycle.attempt().started);
}

// Those with which it could stay longest come first.
std::vector<const Hold*> LendersOn(const Cycle& cycle, NodeIndex node) {
  const Page& page = CalendarOf(cycle.cluster()).PageOf(node);
  std::vector<const Hold*> holds;
  for (const Page::Slot& it : page.slots | std::views::values) {
    if (it.goal.empty() && (holds.empty() || holds.back() != it.hold)) holds.push_back(it.hold);
  }
  for (const Page::Booking& it : page.bookings | std::views::values) holds.push_back(it.hold);
  std::erase_if(holds, [&](const Hold* it) { return !LendsTo(cycle, *it); });
  std::ranges::stable_sort(holds, std::greater(),
                           [](const Hold* it) { return it->ends_at().value_or(kNever); });
  return holds;
}

Outlook BorrowingFrom(const Hold& lender) {
  return {.window = {.until = lender.ends_at().value_or(kNever)}, .lender = &lender};
}

class Lending : public Plugin {
 public:
  std::string PostFilter(Cycle& cycle, const FeasibleNodes& feasible_nodes) const override {
    if (!AsksToBorrow(cycle.pod())) return {};
    if (CouldKeepAnOwnerOut(cycle.pod()))
      return "A pod with a host port or required anti-affinity can't borrow.";

    Calendar::View view(CalendarToView(cycle));
    std::map<NodeIndex, const Hold*> lenders;
    for (const NodeIndex node : VacantNodes(cycle, feasible_nodes)) {
      for (const Hold* lender : LendersOn(cycle, node)) {
        view.Set(BorrowingFrom(*lender), node);
        if (!cycle.Fits(node)) continue;
        lenders[node] = lender;
        break;
      }
    }
    const auto nodes = lenders | std::views::keys;
    const std::optional<NodeIndex> node = BestOf(cycle, std::vector(nodes.begin(), nodes.end()));
    if (!node) return "No Reservation has idle room that it may borrow.";

    const Hold& lender = *lenders.at(*node);
    Choice& choice = cycle.state.Get<Choice>() = {.node = *node};
    choice.annotations[std::string(api::kBorrowedKey)] = lender.meta().uid;
    if (lender.ends_at())
      choice.annotations[std::string(api::kEndsAtKey)] = api::FormatTime(*lender.ends_at());
    return {};
  }

  bool Heeds(const Cluster& cluster, const Change& change) const override {
    return change.lookup == api::Namespace::kKind.name || MayOpenReservedRoom(cluster, change);
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    if (!AsksToBorrow(cycle.pod())) return false;
    if (change.kind == Change::Kind::kLookupChanged) return true;
    return cycle.ledger().IsVacant(change.node, cycle.amounts()) &&
           !LendersOn(cycle, change.node).empty();
  }
};

}  // namespace

Registry CalendarPlugins() {
  return {{.name = "Backfill",
           .doc = "Lets a pod that fits nowhere use booked or gathering room, if its deadline is "
                  "before that is needed.",
           .points = {Point::kPostFilter},
           .make = Make<Backfill>},
          {.name = "Lending",
           .doc = "Lets a pod that fits nowhere, and is annotated berth.dev/borrow, use the idle "
                  "room of a Reservation that lends.",
           .points = {Point::kPostFilter},
           .make = Make<Lending>}};
}

}  // namespace berth::scheduler

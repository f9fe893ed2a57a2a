#include "scheduler/reservations/calendar/window_limits.h"

#include <algorithm>

#include "scheduler/reservations/allowance.h"
#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/slot_verification.h"
#include "scheduler/reservations/state.h"

namespace berth::scheduler {
namespace {

int64_t SlotsWithRoom(const Hold& booked) {
  return std::ssize(booked.slots()) - booked.spent() + std::ssize(booked.booking()->nodes);
}

bool IsLiveBooking(const Hold& hold) { return hold.booking() && !hold.HasEnded(); }

}  // namespace

WindowLimits::WindowLimits(const Cluster& cluster, const Hold& any, Time now)
    : cluster_(cluster), now_(now) {
  for (const auto& policy : any.terms.caps) {
    for (const auto& [name, most] : policy->max_held)
      limits_.push_back({PolicyLimit(*policy, name), name, std::nullopt, most});
  }
  for (const auto& quota : cluster.catalog.In<api::ResourceQuota>(any.meta().ns)) {
    for (const api::ResourceQuota::Entry& entry : quota->entries) {
      if (any.terms.Caps(entry.resource)) continue;
      limits_.push_back(
          {QuotaLimit(*quota, entry), entry.resource, {{quota.get(), &entry}}, entry.hard});
    }
  }
  if (!limits_.empty() && limits_.back().budget) AddPods(any.meta().ns);
}

WindowLimits WindowLimits::For(const Cluster& cluster, const Hold& hold, bool is_new, Time now) {
  WindowLimits limits(cluster, hold, now);
  if (limits.limits_.empty()) return limits;
  for (const Hold& other : HoldsIn(cluster, hold.meta().ns)) {
    if (&other == &hold) continue;
    if (IsLiveBooking(other)) limits.AddBooking(other);
    if (is_new && !other.booking()) limits.AddSlots(other);
  }
  return limits;
}

std::vector<Hold*> WindowLimits::Offenders(Cluster& cluster, const std::string& ns, Time now) {
  std::vector<Hold*> booked;
  for (Hold& hold : HoldsIn(cluster, ns)) {
    if (IsLiveBooking(hold)) booked.push_back(&hold);
  }
  if (booked.empty()) return {};
  std::ranges::sort(booked, {},
                    [](const Hold* it) { return std::pair(!it->IsPromised(), HoldRank::Of(*it)); });

  WindowLimits limits(cluster, *booked.front(), now);
  std::vector<Hold*> offenders;
  for (Hold* hold : booked) {
    if (limits.WhyNot(*hold, hold->booking()->terms, SlotsWithRoom(*hold))) {
      offenders.push_back(hold);
    } else {
      limits.AddBooking(*hold);
    }
  }
  return offenders;
}

// A pod and the booked slot that it has, waits for or may borrow are one use.
void WindowLimits::AddPods(const std::string& ns) {
  const Calendar& calendar = CalendarOf(cluster_);
  const bool any_lends = std::ranges::any_of(HoldsIn(cluster_, ns), [](const Hold& it) {
    return it.spec().firm && it.spec().lend && !it.HasEnded();
  });
  for (const Roster::Entry& entry : cluster_.roster.In(ns)) {
    const api::Pod& pod = *entry.pod;
    if (IsAWaitingOwner(cluster_, pod) || (any_lends && AsksToBorrow(pod))) continue;
    const Resident* resident = cluster_.ledger.FindPod(pod.meta.uid);
    const Transient* it = resident != nullptr ? calendar.Find(*resident) : nullptr;
    if (it != nullptr && it->hold != nullptr && it->hold->booking() &&
        calendar.PageOf(resident->node).slots.contains(*resident->slot)) {
      continue;
    }
    Amounts use;
    for (ResourceId i = 0; i < limits_.size(); ++i) {
      const auto& budget = limits_[i].budget;
      if (budget && budget->quota->Counts(pod.spec->quota_traits))
        use.Add(i, std::min(budget->entry->UseBy(*pod.spec), limits_[i].most + 1));
    }
    const auto end =
        it != nullptr ? it->KnownEnd(cluster_.catalog) : DeadlineOf(pod, cluster_.catalog);
    use_.Add({.until = end.value_or(kNever)}, use);
  }
}

void WindowLimits::AddSlots(const Hold& hold) {
  for (const Hold::Slot& slot : hold.UnspentSlots()) {
    api::Resources idle = WithOnePod(slot.size);
    for (const Resident* it : hold.RoomOf(slot).pods)
      idle = idle.Without(WithOnePod(it->pod->spec->requests));
    Amounts use;
    for (ResourceId i = 0; i < limits_.size(); ++i) {
      const Limit& limit = limits_[i];
      if (!limit.budget) use.Add(i, WithOnePod(slot.size)[limit.resource]);
      if (limit.budget && limit.budget->Counts(hold)) use.Add(i, idle[limit.resource]);
    }
    use_.Add({.until = hold.Expiry().value_or(kNever)}, use);
  }
}

void WindowLimits::AddBooking(const Hold& hold) {
  const Terms& terms = hold.booking()->terms;
  use_.Add({terms.start, terms.end.value_or(kNever)}, CostOf(hold, SlotsWithRoom(hold)));
}

Amounts WindowLimits::CostOf(const Hold& hold, int64_t slots) const {
  Amounts cost;
  for (ResourceId i = 0; i < limits_.size(); ++i) {
    const Limit& limit = limits_[i];
    if (!limit.budget) {
      cost.Add(i, slots * WithOnePod(hold.spec().size)[limit.resource]);
    } else if (limit.budget->Counts(hold)) {
      cost.Add(i, slots * CostOfASlot(cluster_, hold, *limit.budget->entry));
    }
  }
  return cost;
}

std::optional<Hold::Problem> WindowLimits::WhyNot(const Hold& hold, const Terms& terms) const {
  return WhyNot(hold, terms, std::max<int64_t>(terms.count - hold.spent(), 0));
}

std::optional<Hold::Problem> WindowLimits::WhyNot(const Hold& hold, const Terms& terms,
                                                  int64_t slots) const {
  const Window window{terms.start, terms.end.value_or(kNever)};
  if (const auto most = hold.terms.max_lifetime; most && window.until > window.from + *most)
    return {{"PolicyLimit", "its window is longer than a ReservationPolicy's maxLifetime"}};
  if (limits_.empty()) return std::nullopt;

  const Amounts peak = use_.Peak(window);
  for (const auto [i, cost] : CostOf(hold, slots)) {
    if (cost > limits_[i].most - peak[i]) return limits_[i].why;
  }
  return std::nullopt;
}

std::optional<Hold::Problem> WindowLimits::WhyNotOn(const std::vector<std::string>& nodes,
                                                    const Hold& hold, Window window) const {
  if (limits_.empty()) return std::nullopt;
  std::map<std::string, int64_t> new_slots;
  for (const Hold& other : HoldsIn(cluster_, hold.meta().ns)) {
    if (&other == &hold || !other.booking()) continue;
    for (const std::string& node : other.booking()->nodes) new_slots.try_emplace(node);
  }
  for (const std::string& node : nodes) ++new_slots[node];

  // By limit, and without its place for a pod, which is not worth a refusal.
  const auto use_of = [&](const Hold& it, bool if_own) {
    Amounts use;
    for (ResourceId i = 0; i < limits_.size(); ++i) {
      const bool is_own = it.meta().ns == hold.meta().ns && Counts(limits_[i], it);
      if (if_own || !is_own) use.Add(i, it.spec().size[limits_[i].resource]);
    }
    return use;
  };
  Amounts kept;
  for (const auto& [node, slots] : new_slots) {
    for (const bool with_own : {true, false}) {
      Timeline booked;
      booked.Add(window, use_of(hold, with_own), slots);
      for (const Page::Booking& it :
           CalendarOf(cluster_).PageOf(node).bookings | std::views::values) {
        if (it.hold != &hold) booked.Add(it.window, use_of(*it.hold, with_own), it.count);
      }
      kept.Add(booked.Peak(), with_own ? +1 : -1);
    }
  }
  for (const auto [i, cost] : use_of(hold, true)) {
    if (kept[i] <= limits_[i].most || !Counts(limits_[i], hold)) continue;
    return {{limits_[i].why.reason, limits_[i].why.message +
                                        ", and its windows would keep more than that from other "
                                        "pods, as they can't share their nodes"}};
  }
  return std::nullopt;
}

std::vector<Window> WindowLimits::Openings(const Hold& hold, std::optional<Duration> length) const {
  Amounts room;
  for (ResourceId i = 0; i < limits_.size(); ++i) room.Add(i, limits_[i].most);
  return use_.Openings(CostOf(hold, hold.spec().count), room, 1, length);
}

}  // namespace berth::scheduler

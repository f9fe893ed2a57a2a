#include "scheduler/reservations/calendar/recall.h"

#include <algorithm>
#include <ranges>

#include "scheduler/reservations/calendar/calendar.h"

namespace berth::scheduler {
namespace {

// How far the node's peak is above what it has, as a share of that, summed over resources.
double OverflowOn(const Cluster& cluster, NodeIndex node, const Outlook& outlook,
                  const Amounts& among, const Amounts& absent = {}) {
  const Calendar& calendar = CalendarOf(cluster);
  const Forecast forecast = calendar.ForecastOf(node, outlook);
  const Amounts peak = forecast.timeline.Peak();
  double overflow = 0;
  for (const auto [id, amount] : among) {
    const int64_t allocatable = cluster.ledger.Allocatable(id)[node];
    const int64_t excess = peak[id] - absent[id] - calendar.SpareOn(node, forecast, id);
    if (allocatable > 0 && excess > 0)
      overflow += static_cast<double>(excess) / static_cast<double>(allocatable);
  }
  return overflow;
}

bool HelpAlike(const Transient& a, const Transient& b) {
  return a.stay == b.stay && a.resident->amounts == b.resident->amounts;
}

// Takes the one that helps most until none does, and then spares those that the others made up for.
std::vector<PodPtr> Choose(std::vector<const Transient*> youngest_first,
                           std::set<std::string>& gone, const std::function<double()>& overflow) {
  const auto overflow_without = [&](const Transient* it) {
    const auto entry = gone.insert(it->resident->pod->meta.uid).first;
    const double left = overflow();
    gone.erase(entry);
    return left;
  };
  std::vector<PodPtr> chosen;
  double left = overflow();
  while (left > 0) {
    std::vector<const Transient*> tried;
    const Transient* best = nullptr;
    for (const Transient* it : youngest_first) {
      if (std::ranges::any_of(tried,
                              [&](const Transient* other) { return HelpAlike(*it, *other); }))
        continue;
      if (const double without = overflow_without(tried.emplace_back(it)); without < left) {
        left = without;
        best = it;
      }
    }
    if (best == nullptr) break;
    gone.insert(chosen.emplace_back(best->resident->pod)->meta.uid);
    std::erase(youngest_first, best);
  }
  std::erase_if(chosen, [&](const PodPtr& it) {
    gone.erase(it->meta.uid);
    return overflow() <= left || !gone.insert(it->meta.uid).second;
  });
  return chosen;
}

}  // namespace

Recall Recall::On(const Cluster& cluster, NodeIndex node, std::set<std::string> leaving, Time now) {
  const Page& page = CalendarOf(cluster).PageOf(node);
  std::vector<const Transient*> borrowers;
  Amounts taken;
  Time horizon = now;
  for (const Transient& it : page.pods) {
    const api::Pod& pod = *it.resident->pod;
    if (!it.stay.IsBorrowed()) continue;
    if (IsLeaving(pod)) leaving.insert(pod.meta.uid);
    if (leaving.contains(pod.meta.uid)) continue;
    borrowers.push_back(&it);
    taken.Add(it.resident->amounts);
    horizon = std::max(horizon, EndAfter(now, pod));
  }
  if (borrowers.empty()) return {};
  std::ranges::sort(borrowers, std::greater(), [](const Transient* it) {
    const api::Pod& pod = *it->resident->pod;
    return std::tuple(pod.node_name.empty(), pod.started.value_or(kNever), pod.meta.created,
                      std::string_view(pod.meta.uid));
  });

  Recall recall;
  Time next_start = kNever;
  for (const Page::Booking& it : page.bookings | std::views::values) {
    const Time start = BookedWindowOf(*it.hold).from;
    if (start > now) next_start = std::min(next_start, start);
    if (start > horizon) recall.again = Earliest(recall.again, start - (horizon - now));
  }

  // Those that can be gone before the next window opens are asked first.
  const Outlook outlook{.window = {.until = horizon + Duration(1)}, .gone = &leaving};
  for (const bool in_time : {true, false}) {
    std::vector<const Transient*> some;
    std::ranges::copy_if(borrowers, std::back_inserter(some), [&](const Transient* it) {
      return (now + it->resident->pod->spec->grace + kOpening <= next_start) == in_time;
    });
    std::ranges::copy(
        Choose(std::move(some), leaving, [&] { return OverflowOn(cluster, node, outlook, taken); }),
        std::back_inserter(recall.borrowers));
  }
  return recall;
}

std::optional<Duration> LongestWaitForBorrowers(const Cluster& cluster, const Resident& pod,
                                                const Amounts& waiting, Time assumed) {
  std::optional<Duration> grace;
  std::set<std::string> of_its_hold;
  for (const Transient& it : CalendarOf(cluster).PageOf(pod.node).pods) {
    if (!it.stay.IsBorrowed()) continue;
    grace = std::max(grace.value_or(Duration()), it.resident->pod->spec->grace);
    if (pod.slot && it.stay.lender == pod.slot->holder_uid)
      of_its_hold.insert(it.resident->pod->meta.uid);
  }
  if (!grace) return std::nullopt;
  for (const auto [id, amount] : pod.amounts) {
    if (cluster.ledger.Allocatable(id)[pod.node] > 0 &&
        cluster.ledger.Vacant(id, pod.node) + waiting[id] < 0)
      return grace;
  }
  if (of_its_hold.empty()) return std::nullopt;

  Outlook outlook{.window = {.until = assumed + *grace + kHandover}};
  const double with_them = OverflowOn(cluster, pod.node, outlook, pod.amounts, waiting);
  outlook.gone = &of_its_hold;
  return with_them > OverflowOn(cluster, pod.node, outlook, pod.amounts, waiting) ? grace
                                                                                  : std::nullopt;
}

}  // namespace berth::scheduler

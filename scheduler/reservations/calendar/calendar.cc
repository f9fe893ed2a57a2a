#include "scheduler/reservations/calendar/calendar.h"

#include <algorithm>
#include <ranges>

#include "scheduler/framework/feasible_nodes.h"
#include "scheduler/reservations/hold.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

bool MayHaveAnEnd(const api::Pod& pod) {
  return pod.meta.deleted || pod.deadline ||
         (pod.meta.controller && pod.meta.controller->kind == api::Job::kKind.name);
}

// These are the outlooks of pods that stay, backfill or borrow, which ask about every node.
bool IsWorthKeeping(const Outlook& outlook) {
  return outlook == Outlook{.window = {.until = outlook.window.until}, .lender = outlook.lender};
}

Amounts RiseOf(const Timeline& timeline) {
  Amounts rise = timeline.Peak();
  rise.Add(timeline.first(), -1);
  return rise;
}

}  // namespace

Calendar::View::View(Calendar& calendar, Outlook of_all_nodes) : calendar_(calendar) {
  Set(std::move(of_all_nodes), FeasibleNodes(calendar.cluster_.nodes()).Survivors());
}

void Calendar::View::Set(Outlook outlook, std::span<const NodeIndex> nodes) {
  const Outlook& kept = outlooks_.emplace_back(std::move(outlook));
  calendar_.outlooks_.resize(calendar_.cluster_.nodes().rows());
  for (const NodeIndex node : nodes) {
    replaced_.emplace_back(node, std::exchange(calendar_.outlooks_[node], &kept));
    calendar_.TellLedger(node);
  }
}

Calendar::View::~View() {
  for (const auto& [node, outlook] : replaced_ | std::views::reverse) {
    calendar_.outlooks_[node] = outlook;
    calendar_.TellLedger(node);
  }
}

void Calendar::SetSlot(const Hold& hold, const SlotKey& slot, Amounts held, Amounts goal) {
  auto& slots = entries_[slot.node].page.slots;
  if (held.empty() && goal.empty()) {
    slots.erase(slot);
  } else {
    slots[slot] = {&hold, std::move(held), std::move(goal)};
  }
  Refresh(slot.node);
}

void Calendar::Unbook(const Hold& hold) {
  if (!hold.booking()) return;
  booked_slots_ -= std::ssize(hold.booking()->nodes);
  for (const std::string& node : hold.booking()->nodes) {
    Entry* entry = api::Find(entries_, node);
    if (entry != nullptr && entry->page.bookings.erase(hold.meta().uid) != 0) Refresh(node);
  }
}

void Calendar::Book(const Hold& hold) {
  const Hold::Booking& booking = *hold.booking();
  const Page::Booking none{&hold, BookedWindowOf(hold),
                           cluster_.ledger.Measure(PodOfSize(booking.terms.size))};
  booked_slots_ += std::ssize(booking.nodes);
  for (const std::string& node : booking.nodes) {
    ++entries_[node].page.bookings.try_emplace(hold.meta().uid, none).first->second.count;
    Refresh(node);
  }
}

void Calendar::Enter(const Hold& hold) {
  holds_[hold.meta().uid] = &hold;
  Relink(hold, &hold);
}

void Calendar::Strike(const Hold& hold) {
  holds_.erase(hold.meta().uid);
  Relink(hold, nullptr);
}

void Calendar::Relink(const Hold& hold, const Hold* link) {
  for (const SlotKey& key : cluster_.ledger.RoomsOf(hold.meta().uid)) {
    if (key.ns != hold.meta().ns) continue;
    for (Transient& pod : entries_[key.node].page.pods) {
      if (pod.resident->slot && *pod.resident->slot == key) pod.hold = link;
    }
    Refresh(key.node);
  }
  if (!hold.booking()) return;
  for (const std::string& node : hold.booking()->nodes) Refresh(node);
}

void Calendar::Assume(const Resident& pod, Stay stay) {
  if (stay == Stay()) return;
  assumed_[pod.pod->meta.uid] = std::move(stay);
  Reread(pod);
}

void Calendar::OnProfileAdded(const std::string& name) {
  for (NodeIndex node = 0; node < cluster_.nodes().rows(); ++node) {
    for (const Resident* pod : cluster_.ledger.PodsOn(node)) {
      if (pod->pod->spec->scheduler_name == name) Reread(*pod);
    }
  }
}

void Calendar::Reread(const Resident& pod) {
  OnRemoved(pod);
  OnAdded(pod);
  OnCounted(pod.node);
}

void Calendar::OnAdded(const Resident& resident) {
  const api::Pod& pod = *resident.pod;
  Transient transient{&resident};
  if (pod.node_name.empty()) {
    if (const Stay* stay = api::Find(assumed_, pod.meta.uid)) transient.stay = *stay;
  } else if (cluster_.IsOurs(pod)) {
    transient.stay = Stay::Of(pod.meta.annotations);
  }
  if (!resident.slot && transient.stay == Stay() && !MayHaveAnEnd(pod)) return;

  const Hold* const* hold = resident.slot ? api::Find(holds_, resident.slot->holder_uid) : nullptr;
  if (hold != nullptr && (*hold)->meta().ns == pod.meta.ns) transient.hold = *hold;
  borrowers_ += transient.stay.IsBorrowed() ? 1 : 0;
  Entry& entry = entries_[cluster_.nodes().Name(resident.node)];
  // In an order that is the same after a restart, since it says who has which loan.
  const auto uid_of = [](const Transient& it) -> const auto& { return it.resident->pod->meta.uid; };
  entry.page.pods.insert(std::ranges::lower_bound(entry.page.pods, pod.meta.uid, {}, uid_of),
                         std::move(transient));
  entry.kept = {};
}

void Calendar::OnRemoved(const Resident& pod) {
  Entry* entry = api::Find(entries_, cluster_.nodes().Name(pod.node));
  if (entry == nullptr) return;
  const auto found = std::ranges::find(entry->page.pods, &pod, &Transient::resident);
  if (found == entry->page.pods.end()) return;
  borrowers_ -= found->stay.IsBorrowed() ? 1 : 0;
  entry->page.pods.erase(found);
  entry->kept = {};
}

void Calendar::OnCounted(NodeIndex node) {
  const auto entry = entries_.find(cluster_.nodes().Name(node));
  if (entry != entries_.end() && entry->second.page.empty()) entries_.erase(entry);
  TellLedger(node);
}

void Calendar::Refresh(const std::string& node) {
  const auto entry = entries_.find(node);
  if (entry == entries_.end()) return;
  entry->second.kept = {};
  if (entry->second.page.empty()) entries_.erase(entry);
  if (const std::optional<NodeIndex> row = cluster_.nodes().FindRow(node)) OnCounted(*row);
}

Calendar::Levels::Levels(const Forecast& forecast, Amounts its_peak)
    : first(forecast.timeline.first()),
      peak(std::move(its_peak)),
      idle(forecast.idle),
      uncredited(forecast.uncredited) {}

const Amounts& Calendar::Summary::PeakUntil(Time end) const {
  const auto later = running_peaks.lower_bound(end);
  return (later == running_peaks.begin() ? later : std::prev(later))->second;
}

Calendar::Summary& Calendar::SummaryOf(NodeIndex node, const Entry& entry) const {
  std::optional<Summary>& summary = entry.kept.summary;
  if (!summary) {
    summary = Summary{Forecast::Of(cluster_, node, entry.page, {})};
    summary->running_peaks = summary->forecast.timeline.RunningPeaks();
  }
  return *summary;
}

Calendar::Levels Calendar::LevelsOf(NodeIndex node, const Outlook& outlook) const {
  const Forecast forecast = ForecastOf(node, outlook);
  return {forecast, forecast.timeline.Peak()};
}

const Forecast& Calendar::LoansOn(NodeIndex node) const {
  return SummaryOf(node, entries_.at(cluster_.nodes().Name(node))).forecast;
}

void Calendar::TellLedger(NodeIndex node) {
  static const Outlook kDefault;
  const Outlook* outlook = node < outlooks_.size() ? outlooks_[node] : nullptr;
  cluster_.ledger.SetSurcharge(node, SurchargeOn(node, outlook != nullptr ? *outlook : kDefault));
}

Amounts Calendar::SurchargeOn(NodeIndex node, const Outlook& outlook) const {
  if (!IsWorthKeeping(outlook)) return FreshSurchargeOn(node, outlook);
  const Entry* entry = api::Find(entries_, cluster_.nodes().Name(node));
  if (entry == nullptr || cluster_.nodes().At(node) == nullptr) return {};

  if (outlook.lender != nullptr) {
    auto& kept = entry->kept.for_borrowers;
    const std::pair key(outlook.lender, outlook.window.until);
    auto levels = kept.find(key);
    if (levels == kept.end()) levels = kept.emplace(key, LevelsOf(node, outlook)).first;
    return SurchargeFor(node, levels->second);
  }
  if (entry->page.bookings.empty() && !entry->page.HasBorrowers()) return {};
  const Summary& summary = SummaryOf(node, *entry);
  return SurchargeFor(node, {summary.forecast, summary.PeakUntil(outlook.window.until)});
}

Amounts Calendar::FreshSurchargeOn(NodeIndex node, const Outlook& outlook) const {
  if (cluster_.nodes().At(node) == nullptr) return {};
  const Levels levels = LevelsOf(node, outlook);
  return outlook.trust == Outlook::Trust::kEvictions ? SurchargeFor(node, levels) : levels.peak;
}

// A booking may count on a deadline that this outlook doesn't, and borrowers go when they are in
// the way. Neither may make the node look overfull, or its slots would be cut down.
Amounts Calendar::SurchargeFor(NodeIndex node, const Levels& levels) const {
  Amounts surcharge = levels.peak;
  for (const Amounts* concerned : {&levels.peak, &levels.first, &levels.uncredited}) {
    for (const auto [id, amount] : *concerned) {
      if (!resource::IsAllocatable(id)) continue;
      const int64_t most = std::max(cluster_.ledger.Vacant(id, node) - levels.idle[id],
                                    levels.first[id] - levels.uncredited[id]);
      surcharge.Add(id, std::min<int64_t>(most - surcharge[id], 0));
    }
  }
  return surcharge;
}

const Page& Calendar::PageOf(const std::string& node) const {
  static const Page kBlank;
  const Entry* entry = api::Find(entries_, node);
  return entry != nullptr ? entry->page : kBlank;
}

const Transient* Calendar::Find(const Resident& pod) const {
  const std::vector<Transient>& pods = PageOf(pod.node).pods;
  const auto found = std::ranges::find(pods, &pod, &Transient::resident);
  return found != pods.end() ? &*found : nullptr;
}

int64_t Calendar::SpareOn(NodeIndex node, const Forecast& forecast, ResourceId id) const {
  return cluster_.ledger.Vacant(id, node) - forecast.idle[id];
}

Calendar::Gap Calendar::GapOn(NodeIndex node) const {
  const Entry* entry = api::Find(entries_, cluster_.nodes().Name(node));
  if (entry == nullptr || entry->page.bookings.empty()) return {};
  Summary& all = SummaryOf(node, *entry);
  if (!all.settled_rise)
    all.settled_rise = RiseOf(ForecastOf(node, {.without_unsettled = true}).timeline);

  Gap gap;
  for (const auto [id, rise] : *all.settled_rise)
    gap.whole.Add(id, std::min(rise, cluster_.ledger.Allocatable(id)[node]));
  Amounts rises = all.PeakUntil(kNever);
  rises.Add(all.forecast.timeline.first(), -1);
  for (const auto [id, rise] : rises) {
    const int64_t vacant = SpareOn(node, all.forecast, id) - all.forecast.timeline.first()[id];
    if (resource::IsAllocatable(id)) gap.free.Add(id, std::clamp<int64_t>(vacant, 0, rise));
  }
  return gap;
}

Amounts Calendar::ShortfallOn(NodeIndex node, Time now) const {
  const Page& page = PageOf(node);
  Amounts shortfall;
  for (const Page::Booking& it : page.bookings | std::views::values) {
    const Forecast forecast =
        ForecastOf(node, PromisedOutlook(page, BookedWindowOf(*it.hold), now));
    const Amounts peak = forecast.timeline.Peak();
    for (const auto [id, booked] : it.each) {
      const int64_t lack = peak[id] - SpareOn(node, forecast, id);
      if (resource::IsAllocatable(id) && lack > shortfall[id])
        shortfall.Add(id, lack - shortfall[id]);
    }
  }
  return shortfall;
}

Amounts Calendar::ExtraForOwnersOn(NodeIndex node, const Hold& hold) const {
  const Page& page = PageOf(node);
  std::set<std::string> borrowers;
  if (hold.spec().lend) {
    for (const Transient& it : page.pods) {
      if (it.stay.IsBorrowed()) borrowers.insert(it.resident->pod->meta.uid);
    }
  }
  if (borrowers.empty() && !hold.HasASuccessorBooked(cluster_.nodes().Name(node))) return {};

  const Outlook outlook{.window = {.until = hold.ends_at().value_or(kNever)}, .gone = &borrowers};
  Amounts extra = SurchargeOn(node, {});
  extra.Add(ForecastOf(node, outlook).timeline.Peak(), -1);
  return extra.Without({});
}

}  // namespace berth::scheduler

#include "scheduler/reservations/advisor.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

api::Condition Advice(const std::string& what, std::string message) {
  return {.type = what, .status = "True", .reason = what, .message = std::move(message)};
}

// What the owners that are yet to come will request.
api::Resources IdlePartOf(const Hold& hold) {
  api::Resources total;
  for (const Hold::Slot& slot : hold.slots() | std::views::values) {
    if (hold.IsSpent(slot) || !slot.pod_uid.empty()) continue;
    api::Resources idle = slot.size;
    for (const Resident* it : hold.RoomOf(slot).pods) idle = idle.Without(SizeOf(it->pod->spec));
    if (hold.IsIdle(slot)) idle.Set(api::kPods, 1);
    total += idle;
  }
  return total;
}

std::optional<api::Condition> QuotaAdvice(const Catalog& catalog, const Hold& hold) {
  const auto quotas = catalog.In<api::ResourceQuota>(hold.meta().ns);
  if (quotas.empty() || hold.spec().replaces) return std::nullopt;
  const api::Resources idle = IdlePartOf(hold);
  for (const auto& quota : quotas) {
    for (const auto& [name, left] : quota->left) {
      if (idle[name] <= left) continue;
      return Advice("QuotaShort",
                    fmt::format("ResourceQuota {} has no room for the {} that is held for new pods",
                                quota->meta.name, api::Resources{{name, idle[name]}}.ToString()));
    }
  }
  return std::nullopt;
}

}  // namespace

void Advisor::Touch(const std::string& ns) {
  if (cluster_.holds.contains(ns)) touched_.insert(ns);
}

void Advisor::TouchAll() {
  for (const std::string& ns : cluster_.holds | std::views::keys) touched_.insert(ns);
}

std::optional<Time> Advisor::NextDue() const {
  return touched_.empty() ? std::nullopt : std::optional(not_before_);
}

void Advisor::Step(Time now, Decisions& decisions) {
  not_before_ = now + std::chrono::seconds(1);
  for (const std::string& ns : std::exchange(touched_, {})) {
    Pods doubtful;
    for (const Roster::Entry& entry : cluster_.roster.In(ns)) {
      const bool helped = is_ours_(*entry.pod) && entry.misfits.empty();
      if (!helped && !entry.pod->meta.deleted) doubtful.push_back(&entry);
    }
    std::ranges::sort(doubtful, {},
                      [](const auto* it) { return std::string_view(it->pod->meta.name); });
    for (Hold& hold : HoldsIn(cluster_, ns)) {
      if (hold.HasEnded()) continue;
      api::Conditions advice = AdviceFor(hold, doubtful);
      if (advice == hold.remarks.advice) continue;
      hold.remarks.advice = std::move(advice);
      decisions.emplace_back(StoreReservation{hold.meta().Key()});
    }
  }
}

api::Conditions Advisor::AdviceFor(const Hold& hold, const Pods& doubtful) const {
  api::Conditions advice;
  const auto outsider = std::ranges::find_if(doubtful, [&](const Roster::Entry* it) {
    return !is_ours_(*it->pod) && hold.IsOwner(Lineage(it->pod->meta, cluster_.catalog));
  });
  if (outsider != doubtful.end()) {
    const api::Pod& pod = *(*outsider)->pod;
    advice.push_back(Advice(
        "OwnerNotScheduledByBerth",
        fmt::format("pod {} can't claim a slot, as its scheduler is {}; set schedulerName: berth",
                    pod.meta.name, pod.spec.scheduler_name)));
  }
  const auto misfit = std::ranges::find_if(doubtful, [&](const Roster::Entry* it) {
    return std::ranges::count(it->misfits, hold.meta().uid) != 0;
  });
  if (misfit != doubtful.end()) {
    const api::Pod& pod = *(*misfit)->pod;
    advice.push_back(
        Advice("OwnerDoesNotFit", fmt::format("pod {} fitted no free slot; compare its requests "
                                              "({}) and its placement with the slots'",
                                              pod.meta.name, SizeOf(pod.spec).ToString())));
  }
  if (auto quota = QuotaAdvice(cluster_.catalog, hold)) advice.push_back(std::move(*quota));
  const std::string& wanted_class = hold.spec().priority_class;
  if (!wanted_class.empty() && !cluster_.catalog.Find<api::PriorityClass>(wanted_class)) {
    advice.push_back(
        Advice("PriorityClassMissing",
               fmt::format("there is no PriorityClass {}, so its priority is 0", wanted_class)));
  }
  for (const CoverSet::Entry& pending :
       cluster_.covers.At(hold.meta().Key()) | std::views::values) {
    if (pending.refusal.empty()) continue;
    advice.push_back(Advice("ShieldRefused", pending.refusal));
    break;
  }
  return advice;
}

}  // namespace berth::scheduler

#include "scheduler/gangs/gangs.h"

#include <algorithm>
#include <ranges>

#include "scheduler/gangs/gang_hold.h"
#include "scheduler/queue/queue.h"

namespace berth::scheduler {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPatienceWithACreation = 10s;

// A gang that doesn't start in the room held for it has a reason that slots know nothing of.
constexpr Duration kPatienceWithHeldRoom = 2min;

// A Job replaces a lost pod only after a back-off.
constexpr Duration kPatienceWithAMissingPod = 1min;

constexpr Duration kBetweenLooksForVictims = 5s;
constexpr Duration kBetweenRounds = 1s;
constexpr int kPauseToWeighing = 30;

std::string NamespaceOf(const std::string& key) { return key.substr(0, key.find('/')); }

// '0' is the character after '/'.
auto InNamespace(const auto& by_key, const std::string& ns) {
  return std::ranges::subrange(by_key.lower_bound(ns + "/"), by_key.lower_bound(ns + "0"));
}

// Empty unless Berth made it for a gang. Anybody can annotate, but only in their own namespace.
std::string GangOf(const api::ObjectMeta& reservation) {
  const std::string key(api::Get(reservation.annotations, api::kGathersForKey));
  return reservation.labels.contains(api::kGathersForKey) && NamespaceOf(key) == reservation.ns
             ? key
             : "";
}

std::optional<Time> HeldSince(const Hold& hold) {
  const api::Condition* ready = api::FindCondition(hold.reservation().status.conditions, "Ready");
  return ready != nullptr && ready->IsTrue() ? std::optional(ready->last_transition) : std::nullopt;
}

// Nothing if one of them may not.
std::optional<int64_t> PriorityToPreemptWith(const std::vector<PodPtr>& pods) {
  if (!std::ranges::all_of(pods, [](const PodPtr& it) { return it->spec->may_preempt; }))
    return std::nullopt;
  return std::ranges::min(
      pods | std::views::transform([](const PodPtr& it) { return it->spec->priority; }));
}

}  // namespace

void Gangs::OnPending(const PodPtr& pod) {
  std::string key = api::GangKeyOf(pod->meta);
  if (key.empty() && keys_.empty()) return;
  if (const std::string* known = api::Find(keys_, pod->meta.uid); known != nullptr && *known != key)
    OnNoLongerPending(*pod);
  if (key.empty()) return;
  const PodPtr before = std::exchange(gangs_[key].pending[pod->meta.uid], pod);
  if (before && SchedulesAlike(*before, *pod)) return;
  keys_[pod->meta.uid] = key;
  to_review_.insert(std::move(key));
}

void Gangs::OnNoLongerPending(const api::Pod& pod) {
  auto known = keys_.extract(pod.meta.uid);
  if (!known) return;
  gangs_.at(known.mapped()).pending.erase(pod.meta.uid);
  to_review_.insert(std::move(known.mapped()));
}

void Gangs::OnNoLongerAssumed(const Assignment& assignment) { ReviewGangOf(*assignment.pod); }

void Gangs::ReviewGangOf(const api::Pod& pod) {
  if (gangs_.empty()) return;
  if (std::string key = api::GangKeyOf(pod.meta); gangs_.contains(key))
    to_review_.insert(std::move(key));
}

bool Gangs::Take(const AnyObject& object, bool exists) {
  if (!object.As<api::Reservation>()) return false;
  if (auto known = keys_.extract(object.meta.uid)) {
    gangs_.at(known.mapped()).holds.erase(object.meta.uid);
    to_review_.insert(std::move(known.mapped()));
  }
  if (!exists) retired_.erase(object.meta.uid);
  if (std::string key = GangOf(object.meta); exists && !key.empty()) {
    gangs_[key].holds.insert(object.meta.uid);
    keys_[object.meta.uid] = key;
    to_review_.insert(std::move(key));
  }
  if (!GangOf(object.meta).empty()) return false;
  // A user's slots may now serve more of a gang's pods, or fewer.
  for (const auto& [key, gang] : InNamespace(gangs_, object.meta.ns)) {
    if (!gang.holds.empty()) to_review_.insert(key);
    wants_a_round_ |= gang.place.has_value();
  }
  return false;
}

void Gangs::OnCataloged(const AnyObject& object, bool has_new_spec) {
  const auto job = object.As<api::Job>();
  if (job ? job->succeeded == 0 : !has_new_spec) return;
  wants_a_round_ |= !job;
  if (!job && object.kind.name != api::PodGroup::kKind.name) return;
  for (const auto& [key, gang] : InNamespace(gangs_, object.meta.ns)) {
    const auto is_of_it = [&](const PodPtr& pod) {
      return job ? pod->meta.controller && pod->meta.controller->uid == job->meta.uid
                 : api::GangName::Of(pod->meta)->name == object.meta.name;
    };
    if (std::ranges::none_of(gang.pending | std::views::values, is_of_it)) continue;
    for (const std::string& uid : gang.pending | std::views::keys) host_.Retry(uid);
    to_review_.insert(key);
  }
}

void Gangs::OnProfile(const std::string& /*name*/, const ProfilePtr& /*profile*/) {
  for (const std::string& key : gangs_ | std::views::keys) to_review_.insert(key);
}

// The weighing supposes that pods end, so as a rule only nodes, slots and limits change its answer.
void Gangs::OnChange(const Change& change) {
  const bool is_of_a_quota = change.lookup == api::ResourceQuota::kKind.name;
  wants_a_round_ |= is_of_a_quota || (!change.pod && change.kind != Change::Kind::kLookupChanged);
  if (change.pod && !change.pod->node_name.empty()) ReviewGangOf(*change.pod);
}

std::optional<Time> Gangs::NextDue() const {
  if (!has_led_ || !to_review_.empty() || weighing_began_) return Time();
  if (creation_) return Earliest(alarms_.NextDue(), creation_->deadline);
  if (!round_.empty()) return Earliest(alarms_.NextDue(), next_weighing_);
  return wants_a_round_ && in_line_ > 0 ? Earliest(alarms_.NextDue(), next_round_)
                                        : alarms_.NextDue();
}

void Gangs::Step(Time now, Decisions& decisions) {
  if (!std::exchange(has_led_, true)) {
    FinishHalfBoundGangs();
  } else if (const std::optional<Time> began = std::exchange(weighing_began_, std::nullopt)) {
    next_weighing_ = now + std::min<Duration>(kPauseToWeighing * (now - *began), 10s);
  } else if (!to_review_.empty()) {
    Review(to_review_.extract(to_review_.begin()).value(), now, decisions);
  } else if (alarms_.IsDue(now)) {
    Review(alarms_.Take(), now, decisions);
  } else if (creation_) {
    // It must not keep the others waiting again at once.
    if (Entry* gang = api::Find(gangs_, creation_->gang)) GiveUp(*gang, now, kPatienceWithHeldRoom);
    to_review_.insert(std::exchange(creation_, std::nullopt)->gang);
  } else if (round_.empty()) {
    BeginRound(now);
  } else {
    Weigh(round_.front(), now, decisions);
    round_.pop_front();
  }
}

// The last leader sent the gang's Bindings one by one. Only a new leader lets a gang go first for
// that, since anybody can make one with a pod that names its node.
void Gangs::FinishHalfBoundGangs() {
  for (const auto& [key, entry] : gangs_) {
    if (entry.pending.empty() || cluster_.State<GangCensus>().Of(key).all == 0) continue;
    const Result<Gang> gang = Gang::Of(entry.pending.begin()->second->meta, cluster_);
    if (!gang || gang->HasStarted()) continue;
    for (const std::string& uid : entry.pending | std::views::keys) host_.Expedite(uid);
  }
}

void Gangs::Review(const std::string& key, Time now, Decisions& decisions) {
  Entry* gang = api::Find(gangs_, key);
  if (gang == nullptr) return;
  const bool was_in_line = std::exchange(gang->place, std::nullopt).has_value();
  in_line_ -= was_in_line ? 1 : 0;
  alarms_.Set(key, std::nullopt);
  if (creation_ && creation_->gang == key) {
    const std::vector<Hold*> holds = HoldsOf(key);
    if (holds.empty() ||
        std::ssize(holds) < holds[0]->spec().group.value_or(api::Reservation::Group()).size)
      return;
    creation_.reset();
  }
  // Its pods are being bound, in those slots or not.
  const auto is_assumed = [&](const std::string& uid) {
    return cluster_.ledger.FindPod(uid) != nullptr;
  };
  if (std::ranges::any_of(gang->pending | std::views::keys, is_assumed)) return;

  if (!LacksPods(*gang)) {
    gang->short_since.reset();
  } else if (const std::vector<Hold*> holds = HoldsOf(key);
             !holds.empty() && AreLikePodsOf(holds, gang->pending)) {
    gang->short_since = gang->short_since.value_or(now);
    if (const Time end = *gang->short_since + kPatienceWithAMissingPod; now < end)
      return alarms_.Set(key, end);
  }
  const std::optional<Need> need = NeedOf(*gang);
  if (!need) {
    Retire(key, decisions);
    if (gang->pending.empty() && gang->holds.empty()) gangs_.erase(key);
    return;
  }
  if (const std::optional<Time> again = Oversee(key, *need, now, decisions))
    return alarms_.Set(key, again);

  Place place{.gave_up = gang->gave_up, .negated_priority = INT64_MIN};
  for (const PodPtr& pod : need->pods) {
    place.negated_priority = std::max(place.negated_priority, -pod->spec->priority);
    place.since = std::max(place.since, pod->meta.created);
  }
  const Time due = std::max(place.since + need->after, gang->rests_until);
  if (now < due) return alarms_.Set(key, due);
  gang->place = place;
  ++in_line_;
  wants_a_round_ |= !was_in_line;
}

// Whether some of its pods wait, but too few to start.
bool Gangs::LacksPods(const Entry& entry) const {
  if (entry.pending.empty()) return false;
  const Result<Gang> gang = Gang::Of(entry.pending.begin()->second->meta, cluster_);
  return gang && !gang->HasStarted() && gang->unmet.back().Lacking() > std::ssize(entry.pending);
}

// Nothing unless Berth is to gather for it.
std::optional<Gangs::Need> Gangs::NeedOf(const Entry& entry) const {
  if (entry.pending.empty()) return std::nullopt;
  const api::Pod& first = *entry.pending.begin()->second;
  const ProfilePtr* profile =
      api::Find(cluster_.State<ReservationState>().profiles, first.spec->scheduler_name);
  const CoschedulingArgs* args = profile != nullptr ? CoschedulingArgsOf(**profile) : nullptr;
  if (args == nullptr || args->hold_after_seconds == 0 || !cluster_.IsOurs(first) ||
      std::ranges::count((*profile)->At(Point::kReserve), "Reservation", &Profile::Entry::name) ==
          0)
    return std::nullopt;
  const Result<Gang> gang = Gang::Of(first.meta, cluster_);
  if (!gang || gang->HasStarted() || LacksPods(entry)) return std::nullopt;

  std::vector<PodPtr> waiting;
  for (const PodPtr& pod : entry.pending | std::views::values) {
    const bool would_claim =
        api::ClaimPolicyOf(pod->meta.annotations).value_or(api::ClaimPolicy::kNever) ==
        api::ClaimPolicy::kPrefer;
    if (pod->spec->gates.empty() && would_claim && cluster_.IsOurs(*pod)) waiting.push_back(pod);
  }
  Need need{WithoutThoseHeldFor(PodsNeeded(*gang, std::move(waiting)), cluster_),
            std::chrono::seconds(args->hold_after_seconds),
            std::chrono::seconds(args->hold_for_seconds)};
  return need.pods.empty() ? std::nullopt : std::optional(std::move(need));
}

// Ends the gang's Reservations if they are no longer of use. If they go on, returns when to look
// again.
std::optional<Time> Gangs::Oversee(const std::string& key, const Need& need, Time now,
                                   Decisions& decisions) {
  Entry& gang = gangs_.at(key);
  const std::vector<Hold*> holds = HoldsOf(key);
  if (holds.empty()) return std::nullopt;
  const auto expired = std::ranges::find(holds, Hold::Phase::kExpired, &Hold::end);
  if (expired != holds.end()) {
    const Time end = (*expired)->Expiry().value_or(now);
    if (gang.gave_up < end) GiveUp(gang, end, need.after);
    return std::nullopt;
  }

  const auto rest = [&] {
    gang.rests_until =
        now + std::min(kBetweenRounds * (1 << std::min(gang.false_starts++, 12)), need.ttl);
  };
  const bool are_whole = std::ranges::all_of(holds, [&](const Hold* it) {
    return !it->slots().empty() && it->spec().group == holds[0]->spec().group;
  });
  const bool are_untouched = std::ranges::all_of(holds, &Hold::IsWhollyIdle);
  const bool are_spent = std::ranges::all_of(holds, &Hold::HasEnded);
  const bool still_suit = AreLikePodsOf(holds, gang.pending) && HaveASlotForEach(holds, need.pods);
  if (!are_whole || are_spent || (are_untouched && !still_suit)) {
    rest();
    Retire(key, decisions);
    return std::nullopt;
  }

  Time again = holds[0]->Expiry().value_or(kNever);
  for (const Hold* hold : holds) {
    if (const std::optional<Time> since = HeldSince(*hold))
      again = std::min(again, *since + kPatienceWithHeldRoom);
  }
  if (again <= now) {
    GiveUp(gang, now, need.ttl);
    Retire(key, decisions);
    return std::nullopt;
  }
  // Its slots evict nobody, and its pods can't while the slots have a part of their room.
  const std::optional<int64_t> priority = PriorityToPreemptWith(need.pods);
  if (!priority || !cluster_.ledger.pods().HasPriorityBelow(*priority)) return again;
  if (!AwaitOnlyLesserPods(cluster_, holds, *priority))
    return std::min(again, now + kBetweenLooksForVictims);
  rest();
  Retire(key, decisions);
  for (const std::string& uid : gang.pending | std::views::keys) host_.Expedite(uid);
  return std::nullopt;
}

void Gangs::GiveUp(Entry& gang, Time when, Duration rest) {
  gang.gave_up = when;
  gang.rests_until = when + rest;
}

// Without those that are being deleted.
std::vector<Hold*> Gangs::HoldsOf(const std::string& key) const {
  std::vector<Hold*> holds;
  for (const std::string& uid : gangs_.at(key).holds) {
    Hold* hold = FindHold(cluster_, NamespaceOf(key), uid);
    if (!retired_.contains(uid)) holds.push_back(hold);
  }
  return holds;
}

// The room is free at once, whenever the deletion lands.
void Gangs::Retire(const std::string& key, Decisions& decisions) {
  for (Hold* hold : HoldsOf(key)) {
    if (!hold->HasEnded())
      hold->End(Hold::Phase::kFailed, {"NoLongerNeeded", "its gang no longer waits for this room"});
    retired_.insert(hold->meta().uid);
    decisions.emplace_back(DeleteReservation{hold->meta()});
  }
}

void Gangs::BeginRound(Time now) {
  for (const auto& [key, gang] : gangs_) {
    if (gang.place) round_.push_back(key);
  }
  std::ranges::stable_sort(round_, {},
                           [&](const std::string& key) { return *gangs_.at(key).place; });
  wants_a_round_ = false;
  next_round_ = now + kBetweenRounds;
}

void Gangs::Weigh(const std::string& key, Time now, Decisions& decisions) {
  Entry* gang = api::Find(gangs_, key);
  const std::optional<Need> need = gang != nullptr && gang->place ? NeedOf(*gang) : std::nullopt;
  if (!need) return;
  // It has yet to be tried, or is clearing its room by preemption.
  const bool may_start_by_itself = std::ranges::any_of(need->pods, [&](const PodPtr& pod) {
    const Nomination* nomination = cluster_.nominations.Find(pod->meta.uid);
    return !pod->not_scheduled || (nomination != nullptr && nomination->IsByPreemption());
  });
  wants_a_round_ |= may_start_by_itself;
  if (may_start_by_itself) return;

  weighing_began_ = now;
  std::vector<api::Reservation> group = DraftGangHold(need->pods, cluster_.catalog, need->ttl, now);
  // After its turn, those that began while it rested get theirs.
  if (group.empty() ||
      ForecastGroup(cluster_, group, gang->gave_up ? gang->rests_until : Time(), now).problem)
    return;
  Retire(key, decisions);
  creation_ = {key, now + kPatienceWithACreation};
  to_review_.insert(key);
  decisions.emplace_back(StartGathering{need->pods[0], std::move(group)});
}

}  // namespace berth::scheduler

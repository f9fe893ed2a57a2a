#include "scheduler/reservations/calendar/evictor.h"

#include <algorithm>

#include <fmt/format.h>

#include "api/time.h"
#include "scheduler/reservations/calendar/recall.h"
#include "scheduler/reservations/decisions.h"
#include "scheduler/reservations/hold.h"

namespace berth::scheduler {
namespace {

constexpr Duration kWarning = std::chrono::minutes(10);
constexpr Duration kPauseBeforeAskingAgain = std::chrono::seconds(1);

Time AgainAfter(std::optional<Time> asked) {
  return asked ? *asked + kPauseBeforeAskingAgain : Time();
}

std::string WhyItEnds(const Transient& pod) {
  const std::string end = api::FormatTime(pod.EnforcedEnd().value());
  if (pod.hold != nullptr)
    return fmt::format("Reservation {} ends at {}", pod.hold->meta().name, end);
  return fmt::format("it has its room only until {}", end);
}

}  // namespace

void Evictor::OnNoLongerAssumed(const Assignment& assignment) {
  pods_.Set(assignment.pod->meta.uid, std::nullopt);
  StopWaiting(assignment.node, assignment.pod->meta.uid);
}

void Evictor::OnGone(const api::Pod& pod) {
  pods_.Set(pod.meta.uid, std::nullopt);
  asked_.erase(pod.meta.uid);
}

void Evictor::OnReview(const Hold& hold) {
  for (const SlotKey& key : cluster_.ledger.RoomsOf(hold.meta().uid)) {
    for (const Resident* pod : cluster_.ledger.FindRoom(key)->pods) Plan(*pod);
  }
}

void Evictor::OnNodeChanged(NodeIndex node) {
  const std::string& name = cluster_.nodes().Name(node);
  if (CalendarOf(cluster_).PageOf(name).HasBorrowers() || waiting_.contains(name))
    nodes_.Set(name, Time());
}

Amounts Evictor::WaitingBeside(const Resident& pod) const {
  const std::set<std::string>* uids = api::Find(waiting_, cluster_.nodes().Name(pod.node));
  if (uids == nullptr) return {};
  Amounts waiting;
  for (const std::string& uid : *uids) {
    if (uid != pod.pod->meta.uid) waiting.Add(cluster_.ledger.FindPod(uid)->amounts);
  }
  return waiting;
}

Status Evictor::PreBind(const Resident& pod, Time assumed) const {
  const std::string& node = cluster_.nodes().Name(pod.node);
  const std::optional<Duration> grace =
      LongestWaitForBorrowers(cluster_, pod, WaitingBeside(pod), assumed);
  if (!grace) {
    StopWaiting(node, pod.pod->meta.uid);
    return Status::Pass();
  }
  waiting_[node].insert(pod.pod->meta.uid);
  return Status::Wait(*grace + kOverdue,
                      fmt::format("a pod that borrowed its room on node {} has not left", node));
}

void Evictor::StopWaiting(const std::string& node, const std::string& pod_uid) const {
  std::set<std::string>* uids = api::Find(waiting_, node);
  if (uids != nullptr && uids->erase(pod_uid) != 0 && uids->empty()) waiting_.erase(node);
}

Evictor::Duties Evictor::DutiesTo(const Resident& resident) const {
  const Transient* it = CalendarOf(cluster_).Find(resident);
  const api::Pod& pod = *resident.pod;
  if (it == nullptr || IsLeaving(pod)) return {};
  const Asked* known = api::Find(asked_, pod.meta.uid);
  const Asked asked = known != nullptr ? *known : Asked();
  const std::optional<Time> end = it->EnforcedEnd();

  Duties duties;
  if (end) duties.evict = std::max(EvictionFor(*end, pod), AgainAfter(asked.eviction));
  if (pod.node_name.empty()) return duties;
  if (end && asked.warning != end) duties.warn = EvictionFor(*end, pod) - kWarning;
  // Only what the next leader would go by too.
  const bool is_stored = it->hold != nullptr && it->hold->reservation().status.ends_at == end;
  if (is_stored && it->stay.until != end && cluster_.IsOurs(pod))
    duties.annotate = AgainAfter(asked.annotation);
  return duties;
}

void Evictor::Plan(const Resident& pod) {
  const Duties duties = DutiesTo(pod);
  pods_.Set(pod.pod->meta.uid, Earliest(Earliest(duties.annotate, duties.warn), duties.evict));
}

void Evictor::Step(Time now, Decisions& decisions) {
  if (nodes_.IsDue(now)) return RecallOn(nodes_.Take(), now, decisions);
  if (const Resident* pod = cluster_.ledger.FindPod(pods_.Take())) SeeTo(*pod, now, decisions);
}

void Evictor::SeeTo(const Resident& resident, Time now, Decisions& decisions) {
  const Duties duties = DutiesTo(resident);
  const PodPtr pod = resident.pod;
  const Transient* it = CalendarOf(cluster_).Find(resident);
  if (duties.annotate.value_or(kNever) <= now) {
    decisions.emplace_back(AnnotateEnd{pod, it->EnforcedEnd()});
    asked_[pod->meta.uid].annotation = now;
  }
  if (duties.warn.value_or(kNever) <= now) {
    const Time eviction = EvictionFor(it->EnforcedEnd().value(), *pod);
    if (eviction > now) decisions.emplace_back(WarnOfEviction{pod, eviction, WhyItEnds(*it)});
    asked_[pod->meta.uid].warning = it->EnforcedEnd();
  }
  if (duties.evict.value_or(kNever) <= now) Evict(pod, "TimeIsUp", WhyItEnds(*it), now, decisions);
  if (const Resident* still_there = cluster_.ledger.FindPod(pod->meta.uid)) Plan(*still_there);
}

void Evictor::RecallOn(const std::string& name, Time now, Decisions& decisions) {
  const std::optional<NodeIndex> node = cluster_.nodes().Find(name);
  if (!node) return;
  std::set<std::string> leaving;
  for (const Transient& it : CalendarOf(cluster_).PageOf(name).pods) {
    const api::ObjectMeta& pod = it.resident->pod->meta;
    const Asked* asked = api::Find(asked_, pod.uid);
    if (asked != nullptr && !IsLeaving(*it.resident->pod) && it.stay.IsBorrowed() &&
        now < AgainAfter(asked->eviction))
      leaving.insert(pod.uid);
  }
  const Recall recall = Recall::On(cluster_, *node, leaving, now);
  const bool is_settled = leaving.empty() && recall.borrowers.empty();
  nodes_.Set(name, is_settled ? recall.again : Earliest(recall.again, AgainAfter(now)));
  for (const PodPtr& pod : recall.borrowers)
    Evict(pod, "Recalled", "the room that it borrowed is needed", now, decisions);
}

// If its Binding is on the way, it is evicted once that has landed.
void Evictor::Evict(const PodPtr& pod, std::string reason, std::string why, Time now,
                    Decisions& decisions) {
  if (pod->node_name.empty()) {
    host_.Abandon(pod->meta.uid, std::move(why), now);
    if (cluster_.ledger.FindPod(pod->meta.uid) == nullptr) return;
  } else {
    decisions.emplace_back(EvictPod{pod, std::move(reason), std::move(why)});
  }
  asked_[pod->meta.uid].eviction = now;
}

}  // namespace berth::scheduler

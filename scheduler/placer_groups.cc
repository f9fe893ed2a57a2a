// How the Placer tries a PodGroup.

#include <algorithm>
#include <ranges>

#include "scheduler/group_search.h"
#include "scheduler/placer.h"

namespace berth::scheduler {
namespace {

// A group that keeps failing is tried no more often than this, so that hundreds of them cost
// little.
constexpr int kAttemptsWithoutAPause = 2;
Duration PauseAfter(int64_t cycles) {
  return std::clamp<Duration>(cycles * std::chrono::milliseconds(10), std::chrono::seconds(1),
                              std::chrono::seconds(10));
}

// Each report is two writes, which the Bindings of a large gang would have to wait behind.
constexpr size_t kMostToldOnArrival = 8;

class AnyRoomHint : public Plugin {
 public:
  bool QueueingHint(const Cycle& /*cycle*/, const Change& change) const override {
    return change.MayMakeRoom();
  }
};

class GatheredRoomHint : public Plugin {
 public:
  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    if (!change.MayMakeRoom() && change.kind != Change::Kind::kSlotOpened) return false;
    const auto is_lesser = [&](const SlotKey* it) {
      return cycle.ledger().FindRoom(*it)->IsGatheringBelow(cycle.pod().spec->priority);
    };
    return std::ranges::any_of(cycle.ledger().SlotsOn(change.node), is_lesser) &&
           cycle.ledger().IsVacant(change.node, cycle.amounts());
  }
};

// A single pod gets such room by a nomination, which a group's pods would each get at another time.
std::vector<SlotKey> GatheringBelow(const Ledger& ledger, const std::vector<QueuedPod*>& pods) {
  const int64_t priority = std::ranges::min(
      pods | std::views::transform([](const QueuedPod* it) { return it->pod->spec->priority; }));
  std::vector<SlotKey> slots;
  for (NodeIndex node = 0; ledger.HasRooms() && node < ledger.nodes().rows(); ++node) {
    for (const SlotKey* it : ledger.SlotsOn(node)) {
      if (ledger.FindRoom(*it)->IsGatheringBelow(priority)) slots.push_back(*it);
    }
  }
  return slots;
}

int64_t CountIn(const PodGroup::Quorum& quorum, const std::vector<QueuedPod*>& pods) {
  return std::ranges::count_if(pods, [&](const QueuedPod* it) { return quorum.counts(*it->pod); });
}

void AddRejectors(const std::vector<Profile::Entry>& more, std::vector<Profile::Entry>& all) {
  for (const Profile::Entry& plugin : more) {
    if (std::ranges::count(all, plugin.name, &Profile::Entry::name) == 0) all.push_back(plugin);
  }
}

// How many more of a group's pods may fail before one of its quorums is out of reach.
class Slack {
 public:
  Slack(const PodGroup& group, const std::vector<QueuedPod*>& pods) : group_(group) {
    for (const PodGroup::Quorum& it : group.quorums)
      spare_.push_back(CountIn(it, pods) - it.Lacking());
  }

  // Returns the quorum that this pod's failure puts out of reach, or null.
  const PodGroup::Quorum* Lose(const api::Pod& pod) {
    for (size_t i = 0; i < spare_.size(); ++i) {
      if (group_.quorums[i].counts(pod) && --spare_[i] < 0) return &group_.quorums[i];
    }
    return nullptr;
  }

 private:
  const PodGroup& group_;
  std::vector<int64_t> spare_;
};

}  // namespace

std::optional<PodGroup> Placer::GroupOf(const QueuedPod& pod) {
  Cycle cycle(cluster_, *pod.profile, *pod.pod, pod.amounts, pod.attempt);
  cycle.PreFilter();
  PodGroup* group = cycle.state.Find<PodGroup>();
  if (group == nullptr) return std::nullopt;
  group->sites = cycle.state.Read<PodGroup::Sites>();
  return std::move(*group);
}

void Placer::PlaceGroup(QueuedPod& first, const PodGroup& group, Time now) {
  std::vector<QueuedPod*> others = queue_.Waiting(first.group);

  // A group that was turned back sits out its back-off whole, so that others get a turn.
  Time backoff_ends = now;
  for (const QueuedPod* it : others) {
    if (it->state == QueuedPod::State::kDelayed) backoff_ends = std::max(backoff_ends, it->due);
  }
  if (backoff_ends > now) return queue_.Delay(first, now, backoff_ends);

  Refusal why{.rejections = group.obstacle, .rejectors = first.profile->At(Point::kPermit)};
  static const Profile::Entry kAnyRoom{"group", std::make_shared<AnyRoomHint>()};
  if (group.awaits_room) why.rejectors.push_back(kAnyRoom);
  for (const PodGroup::Quorum& it : group.quorums) {
    const int64_t existing = it.has + CountIn(it, others) + (it.counts(*first.pod) ? 1 : 0);
    if (existing >= it.needs) continue;
    why.rejections =
        fmt::format("waiting for {}, which has {} of {} pods", it.of, existing, it.needs);
    return AwaitMembers(first, std::move(others), why, now);
  }

  for (QueuedPod* it : others) queue_.Take(*it, now);
  others.push_back(&first);
  if (!group.obstacle.empty()) return ParkGroup(others, why, std::ssize(others), now);

  // Whatever helps any of the pods may help the group, as may what its Permit plugins wait for.
  static const Profile::Entry kGatheredRoom{"gathered room", std::make_shared<GatheredRoomHint>()};
  why.rejectors.push_back(kGatheredRoom);
  int64_t cycles = 0;
  if (SearchFor(others, group, why, cycles, now)) return;
  if (const std::vector<SlotKey> lesser = GatheringBelow(cluster_.ledger, others);
      !lesser.empty()) {
    WhatIf what_if(cluster_.ledger);
    for (const SlotKey& slot : lesser) what_if.Release(slot);
    if (SearchFor(others, group, why, cycles, now)) return;
  }
  ParkGroup(others, why, cycles, now);
}

// While members keep arriving, only the first few are told. All hear the count once it rests.
void Placer::AwaitMembers(QueuedPod& first, std::vector<QueuedPod*> others, const Refusal& why,
                          Time now) {
  const bool has_just_come = first.attempt.number == 1;
  const Duration pause = PauseAfter(std::ssize(others));
  const bool is_first_told = !has_just_come || others.size() < kMostToldOnArrival;
  bool are_all_told = is_first_told;
  for (QueuedPod* it : others) {
    const bool is_told = !has_just_come || (is_first_told && it->attempt.number == 0);
    are_all_told &= is_told;
    if (!is_told && it->state == QueuedPod::State::kFollowing) continue;
    queue_.Take(*it, now);
    Denominate(it->pod->meta.uid);
    it->rejectors.clear();
    it->pause = it->attempt.number > kAttemptsWithoutAPause && is_told ? pause : Duration();
    queue_.Follow(*it, now);
    if (is_told) ReportRefusal(*it, why.rejections);
  }
  Denominate(first.pod->meta.uid);
  first.rejectors = why.rejectors;
  if (first.attempt.number > kAttemptsWithoutAPause) first.pause = pause;
  queue_.Park(first, now, are_all_told ? std::nullopt : std::optional(pause));
  if (is_first_told) ReportRefusal(first, why.rejections);
}

// Returns whether the pods are seen to. Otherwise it has added to `why` and `cycles`.
bool Placer::SearchFor(const std::vector<QueuedPod*>& pods, const PodGroup& group, Refusal& why,
                       int64_t& cycles, Time now) {
  GroupSearch search(cluster_, pods, group);
  for (bool goes_on = true; goes_on;) {
    std::vector<Trial> trials;
    Slack slack(group, pods);
    const PodGroup::Quorum* missed = nullptr;
    bool has_questions = false;
    for (QueuedPod* pod : search.order()) {
      const Trial& trial = trials.emplace_back(Try(*pod, search.ProfileOf(*pod), now));
      if (trial.refusal) AddRejectors(trial.refusal->rejectors, why.rejectors);
      if (trial.state.Find<ExtenderQuestion>() != nullptr) {
        has_questions = true;
      } else if (!trial.HasNodeInSight()) {
        missed = slack.Lose(*pod->pod);
        if (missed != nullptr) break;
      }
    }
    if (has_questions) {
      Ask(trials, pods, now);
      return true;
    }
    const auto misfit = std::ranges::find_if_not(trials, &Trial::HasNodeInSight);
    if (missed == nullptr && (misfit == trials.end() || !search.NeedsAll())) {
      for (Trial& trial : trials) Commit(trial, now);
      binder_.Recheck();
      return true;
    }

    const Refusal& refusal = *(missed != nullptr ? trials.back() : *misfit).refusal;
    why.is_transient |= refusal.is_transient;
    if (why.rejections.empty()) {
      why.rejections =
          missed != nullptr
              ? fmt::format("{} needs {} pods placed together, and one more doesn't fit: {}",
                            missed->of, missed->needs, refusal.Message())
              : fmt::format("{} goes elsewhere whole or not at all, and one pod doesn't fit: {}",
                            group.quorums.back().of, refusal.Message());
    }
    cycles += std::ssize(trials);
    goes_on = search.Advance();
    Undo(trials);
  }
  return false;
}

// One pod of each kind is parked, and hears of changes for those like it.
void Placer::ParkGroup(const std::vector<QueuedPod*>& pods, const Refusal& why, int64_t cycles,
                       Time now) {
  constexpr size_t kMostKindsCompared = 8;
  std::vector<const api::Pod::Spec*> kinds;
  bool keeps_failing = false;
  for (QueuedPod* it : pods)
    keeps_failing |= ++it->failures_with_its_group > kAttemptsWithoutAPause;
  for (QueuedPod* it : pods) {
    Denominate(it->pod->meta.uid);
    if (why.is_transient) {
      queue_.Delay(*it, now);
      continue;
    }
    it->rejectors = why.rejectors;
    if (keeps_failing) it->pause = PauseAfter(cycles);
    const bool asked_extenders = !it->answer.nodes.empty() || !it->answer.victims.empty();
    if (std::ranges::any_of(kinds, [&](const auto* kind) { return *kind == *it->pod->spec; })) {
      queue_.Follow(*it, now);
    } else {
      if (kinds.size() < kMostKindsCompared) kinds.push_back(&*it->pod->spec);
      queue_.Park(*it, now,
                  asked_extenders ? std::optional(queue_.longest_backoff()) : std::nullopt);
    }
    ReportRefusal(*it, why.rejections);
  }
}

}  // namespace berth::scheduler

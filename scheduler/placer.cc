#include "scheduler/placer.h"

#include <algorithm>
#include <ranges>

namespace berth::scheduler {

void Placer::Place(QueuedPod& pod, Time now) {
  Trial trial = Try(pod, now);
  if (trial.findings.gang) {
    PlaceGang(std::move(trial), now);
  } else {
    Commit(trial, now);
  }
}

// Changes only memory, so that the next pod of a gang sees this one, and Undo can take it back.
Placer::Trial Placer::Try(QueuedPod& pod, Time now) {
  const std::string& uid = pod.pod->meta.uid;
  Cycle cycle(cluster_, *pod.profile, *pod.pod, pod.amounts, pod.attempt);
  auto choice = cycle.Run(random_);
  Trial trial{.pod = &pod, .findings = std::move(cycle.findings)};
  if (const Nomination* nomination = cluster_.nominations.Find(uid)) {
    trial.earlier_nomination = *nomination;
  }

  if (!trial.findings.slots.empty()) {
    std::vector<std::string> unfitting;
    for (const SlotOffer& offer : trial.findings.slots | std::views::values) {
      if (!choice || !choice->slot) unfitting.push_back(offer.slot.reservation_uid);
    }
    cluster_.roster.NoteMisfits(pod.pod->meta, std::move(unfitting));
  }

  if (choice) {
    Denominate(uid);
    binder_.Assume(pod.profile,
                   {pod.pod, cluster_.nodes().Name(choice->node), choice->slot, pod.attempt}, now);
    return trial;
  }
  trial.refusal = std::move(choice.error());
  if (!trial.findings.awaits_victims) Denominate(uid);
  if (std::optional<Preempt>& preemption = trial.findings.preemption) {
    preemption->pod = pod.pod;
    Nomination nomination{pod.pod, preemption->node};
    for (const Preempt::Victim& victim : preemption->victims) {
      nomination.victims.push_back(victim.pod->meta.uid);
    }
    cluster_.nominations.Set(std::move(nomination));
  }
  return trial;
}

void Placer::Commit(Trial& trial, Time now) {
  if (!trial.refusal) return;
  if (trial.refusal->passing) {
    queue_.Delay(*trial.pod, now);
    return;
  }
  trial.pod->rejectors = trial.refusal->rejectors;
  // Once its predecessor's room is no longer in sight it may preempt, and no plugin hears of that.
  queue_.Park(*trial.pod, now, /*briefly=*/trial.findings.awaits_slot);
  Report(*trial.pod, "Unschedulable", trial.refusal->Message());
  if (trial.findings.preemption) Evict(std::move(*trial.findings.preemption), now);
}

void Placer::PlaceGang(Trial first, Time now) {
  const api::Gang gang = *first.findings.gang;
  const int64_t lacking = first.findings.gang_lacks;
  const api::ObjectMeta& member = first.pod->pod->meta;
  std::vector<QueuedPod*> others =
      queue_.Waiting([&](const api::Pod& pod) { return api::AreInOneGang(pod.meta, member); });
  std::vector<Trial> trials;
  trials.push_back(std::move(first));

  // A gang that was turned back sits out its back-off whole, so that others get a turn.
  Time backoff_ends = now;
  for (const QueuedPod* it : others) {
    if (it->state == QueuedPod::State::kDelayed) backoff_ends = std::max(backoff_ends, it->due);
  }
  if (backoff_ends > now) {
    Undo(trials);
    queue_.Delay(*trials[0].pod, now, backoff_ends);
    return;
  }

  const bool all_exist = 1 + std::ssize(others) >= lacking;
  if (!all_exist) others.clear();  // The last to arrive will fetch them.
  for (QueuedPod* pod : others) {
    queue_.Take(*pod, now);
    trials.push_back(Try(*pod, now));
  }
  if (std::ranges::count_if(trials, &Trial::HasNodeInSight) >= lacking) {
    for (Trial& trial : trials) Commit(trial, now);
    binder_.Recheck();
    return;
  }

  Refusal refusal{
      fmt::format("waiting for its gang {} to have {} pods", gang.name, gang.min_available)};
  if (all_exist) {
    refusal = *std::ranges::find_if_not(trials, &Trial::HasNodeInSight)->refusal;
    refusal.rejections =
        fmt::format("its gang {} needs {} pods placed together, and one more doesn't fit: {}",
                    gang.name, gang.min_available, refusal.rejections);
  }
  refusal.rejectors = RejectorsOf(trials);
  Undo(trials);
  for (Trial& trial : trials) {
    Trial refused{.pod = trial.pod,
                  .refusal = refusal,
                  .findings = {.awaits_slot = trial.findings.awaits_slot}};
    Commit(refused, now);
  }
}

// Whatever helps any of a gang's pods may help the gang, as may what its Permit plugins wait for.
std::vector<Profile::Entry> Placer::RejectorsOf(const std::vector<Trial>& trials) {
  std::vector<Profile::Entry> all = trials[0].pod->profile->At(Point::kPermit);
  for (const Trial& trial : trials) {
    if (!trial.refusal) continue;
    for (const Profile::Entry& plugin : trial.refusal->rejectors) {
      if (std::ranges::count(all, plugin.name, &Profile::Entry::name) == 0) all.push_back(plugin);
    }
  }
  return all;
}

// Nobody saw the pods come, so their leaving must wake nobody, or two gangs would take turns for
// ever. Only room that they were nominated to before is news.
void Placer::Undo(const std::vector<Trial>& trials) {
  for (const Trial& trial : trials | std::views::reverse) {
    binder_.Withdraw(trial.pod->pod->meta.uid);
    cluster_.nominations.Remove(trial.pod->pod->meta.uid);
  }
  cluster_.changes.clear();
  for (const Trial& trial : trials) {
    if (!trial.earlier_nomination) continue;
    cluster_.nominations.Set(*trial.earlier_nomination);
    Denominate(trial.pod->pod->meta.uid);
  }
}

void Placer::Evict(Preempt preemption, Time now) {
  // Lower pods that were waiting for this node may no longer fit, so they start again.
  for (const Nomination* other : cluster_.nominations.On(preemption.node)) {
    if (other->pod->spec.priority >= preemption.pod->spec.priority) continue;
    const std::string uid = other->pod->meta.uid;
    if (queue_.Find(uid) == nullptr) continue;
    Denominate(uid);
    queue_.WakeIf([&](const QueuedPod& pod) { return pod.pod->meta.uid == uid; });
  }

  // A victim that isn't bound yet only goes back to the queue.
  std::erase_if(preemption.victims, [&](const Preempt::Victim& victim) {
    if (!binder_.Withdraw(victim.pod->meta.uid)) return false;
    // Should it come back to the node, it is not on its way out.
    if (const Nomination* nomination = cluster_.nominations.Find(preemption.pod->meta.uid)) {
      Nomination rest = *nomination;
      std::erase(rest.victims, victim.pod->meta.uid);
      cluster_.nominations.Set(std::move(rest));
    }
    TurnBack(victim.pod->meta.uid, "Unschedulable", "preempted by " + preemption.pod->meta.Key(),
             now);
    return true;
  });
  if (!preemption.victims.empty()) decisions_.emplace_back(std::move(preemption));
}

void Placer::TurnBack(const std::string& uid, std::string_view reason, std::string message,
                      Time now) {
  QueuedPod* pod = queue_.Find(uid);
  if (pod == nullptr) return;
  Denominate(uid);
  queue_.Delay(*pod, now);
  Report(*pod, reason, std::move(message));
}

void Placer::Denominate(const std::string& uid) {
  const Nomination* nomination = cluster_.nominations.Find(uid);
  if (nomination == nullptr) return;
  if (const std::optional<NodeIndex> node = cluster_.nodes().Find(nomination->node)) {
    cluster_.changes.push_back({Change::Kind::kRoomFreed, *node, nomination->pod});
  }
  cluster_.nominations.Remove(uid);
}

void Placer::Report(const QueuedPod& pod, std::string_view reason, std::string message) {
  const Nomination* nomination = cluster_.nominations.Find(pod.pod->meta.uid);
  const bool preempts = nomination != nullptr && nomination->IsByPreemption();
  decisions_.emplace_back(
      ReportUnscheduled{.pod = pod.pod,
                        .condition = {.type = "PodScheduled",
                                      .status = "False",
                                      .reason = std::string(reason),
                                      .message = std::move(message),
                                      .observed_generation = pod.pod->meta.generation},
                        .nominated_node = preempts ? nomination->node : "",
                        .attempt = pod.attempt});
}

}  // namespace berth::scheduler

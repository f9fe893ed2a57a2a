#include "scheduler/placer.h"

#include <algorithm>
#include <ranges>

namespace berth::scheduler {

void Placer::Place(QueuedPod& pod, Time now) {
  if (!pod.group.empty()) {
    if (const std::optional<PodGroup> group = GroupOf(pod)) return PlaceGroup(pod, *group, now);
    queue_.WakeFollowers(pod.group);
  }
  Trial trial = Try(pod, *pod.profile, now);
  if (trial.state.Find<ExtenderQuestion>() == nullptr) return Commit(trial, now);
  Ask({&trial, 1}, {&pod}, now);
}

// Changes only memory, so that the next pod of a group sees this one, and Undo can take it back.
Placer::Trial Placer::Try(QueuedPod& pod, const Profile& profile, Time now) {
  const std::string& uid = pod.pod->meta.uid;
  Cycle cycle(cluster_, profile, *pod.pod, pod.amounts, pod.attempt);
  if (cluster_.extenders.Judge(*pod.pod)) cycle.state.Get<ExtenderAnswer>(pod.answer);
  auto choice = cycle.Run(random_);
  Trial trial{.pod = &pod, .state = std::move(cycle.state)};
  if (const Nomination* nomination = cluster_.nominations.Find(uid)) {
    trial.earlier_nomination = *nomination;
  }

  if (auto* question = trial.state.Find<ExtenderQuestion>()) {
    question->pod = pod.pod;
    trial.refusal.emplace();
    return trial;
  }

  if (const auto& slots = trial.state.Read<UsableSlots>().free; !slots.empty()) {
    std::vector<std::string> unfitting;
    for (const UsableSlots::Free& it : slots | std::views::values) {
      if (!choice || !(choice->slot || it.fit.is_last_resort))
        unfitting.push_back(it.slot.holder_uid);
    }
    cluster_.roster.NoteMisfits(pod.pod->meta, std::move(unfitting));
  }

  if (choice) {
    Denominate(uid);
    binder_.Assume(pod.profile,
                   {pod.pod, cluster_.nodes().Name(choice->node), choice->slot, pod.attempt,
                    std::move(choice->annotations)},
                   now);
    return trial;
  }
  trial.refusal = std::move(choice.error());
  auto& [preemption, awaits_victims] = trial.state.Get<Preemption>();
  if (!awaits_victims) Denominate(uid);
  if (preemption) {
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
  if (trial.refusal->is_transient) {
    queue_.Delay(*trial.pod, now);
    return;
  }
  trial.pod->rejectors = trial.refusal->rejectors;
  // No plugin hears when a slot that was coming is out of sight, or an extender changes its mind.
  const bool briefly = trial.state.Read<UsableSlots>().is_one_coming ||
                       !trial.pod->answer.nodes.empty() || !trial.pod->answer.victims.empty();
  queue_.Park(*trial.pod, now, briefly ? std::optional(queue_.longest_backoff()) : std::nullopt);
  ReportRefusal(*trial.pod, trial.refusal->Message());
  if (auto& preemption = trial.state.Get<Preemption>().decision) Evict(std::move(*preemption), now);
}

// `pods` have all been taken from the queue, whether or not they were tried.
void Placer::Ask(std::span<Trial> trials, const std::vector<QueuedPod*>& pods, Time now) {
  AskExtenders ask;
  for (Trial& trial : trials) {
    if (auto* question = trial.state.Find<ExtenderQuestion>())
      ask.questions.push_back(std::move(*question));
  }
  Undo(trials);
  extenders_.Ask(pods, std::move(ask), now);
}

// Nobody saw the pods come, so their leaving must wake nobody, or two groups would take turns for
// ever.
void Placer::Undo(std::span<const Trial> trials) {
  for (const Trial& trial : trials | std::views::reverse) {
    binder_.Withdraw(trial.pod->pod->meta.uid);
    cluster_.nominations.Remove(trial.pod->pod->meta.uid);
  }
  cluster_.changes.clear();
  for (const Trial& trial : trials) {
    if (trial.earlier_nomination) cluster_.nominations.Set(*trial.earlier_nomination);
  }
}

void Placer::Evict(Preempt preemption, Time now) {
  // Lower pods that were waiting for this node may no longer fit, so they start again.
  for (const Nomination* other : cluster_.nominations.On(preemption.node)) {
    if (other->pod->spec->priority >= preemption.pod->spec->priority) continue;
    const std::string uid = other->pod->meta.uid;
    if (queue_.Find(uid) == nullptr) continue;
    Denominate(uid);
    queue_.Wake(uid);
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
    const api::ObjectMeta& by = preemption.pod->meta;  // The victim's users may not see it.
    TurnBack(victim.pod->meta.uid, "Unschedulable",
             by.ns == victim.pod->meta.ns ? "preempted by " + by.Key()
                                          : "preempted for another namespace",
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

void Placer::ReportRefusal(const QueuedPod& pod, const std::string& message) {
  if (const SpokenFor* it = api::Find(cluster_.spoken_for, pod.pod->meta.uid))
    return Report(pod, it->reason,
                  fmt::format("{}{} {}", message, message.ends_with('.') ? "" : ".", it->remark));
  Report(pod, "Unschedulable", message);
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
                        .attempt = pod.attempt,
                        .follows = pod.state == QueuedPod::State::kFollowing});
}

}  // namespace berth::scheduler

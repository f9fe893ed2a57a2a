#pragma once

#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "scheduler/binder.h"
#include "scheduler/extender_line.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/queue/queue.h"

namespace berth::scheduler {

// Runs a pod's cycle and acts on the result: hands the pod to the binder, or preempts for it, or
// puts it back in the queue with its reason.
//
// A PodGroup is tried whole, in one go, and taken back unless enough of its pods have a node or one
// that preemption can clear. So a group that can't run holds nothing and evicts nobody, and two
// groups can't deadlock.
class Placer {
 public:
  Placer(Cluster& cluster, Queue& queue, Binder& binder, ExtenderLine& extenders,
         Decisions& decisions)
      : cluster_(cluster),
        queue_(queue),
        binder_(binder),
        extenders_(extenders),
        decisions_(decisions) {}

  // `pod` has been taken from the queue.
  void Place(QueuedPod& pod, Time now);

  // For a pod that is no longer assumed, or whose preemption failed.
  void TurnBack(const std::string& uid, std::string_view reason, std::string message, Time now);

  // Asks for the victims to go, for a pod or a slot.
  void Evict(Preempt preemption, Time now);

  // Ends the pod's nomination, if it has one, and lets others have the room.
  void Denominate(const std::string& uid);

 private:
  // What came of one pod's cycle. Without a refusal the pod is assumed.
  struct Trial {
    QueuedPod* pod;
    std::optional<Refusal> refusal;
    CycleState state;
    std::optional<Nomination> earlier_nomination;

    bool HasNodeInSight() const {
      const auto& preemption = state.Read<Preemption>();
      return !refusal || preemption.decision || preemption.awaits_victims;
    }
  };

  // By `profile`, which is the pod's own or a narrower one.
  Trial Try(QueuedPod& pod, const Profile& profile, Time now);
  void Commit(Trial& trial, Time now);
  void Undo(std::span<const Trial> trials);
  void Ask(std::span<Trial> trials, const std::vector<QueuedPod*>& pods, Time now);
  void ReportRefusal(const QueuedPod& pod, const std::string& message);
  void Report(const QueuedPod& pod, std::string_view reason, std::string message);

  // In placer_groups.cc.
  std::optional<PodGroup> GroupOf(const QueuedPod& pod);
  void PlaceGroup(QueuedPod& first, const PodGroup& group, Time now);
  void AwaitMembers(QueuedPod& first, std::vector<QueuedPod*> others, const Refusal& why, Time now);
  bool SearchFor(const std::vector<QueuedPod*>& pods, const PodGroup& group, Refusal& why,
                 int64_t& cycles, Time now);
  void ParkGroup(const std::vector<QueuedPod*>& pods, const Refusal& why, int64_t cycles, Time now);

  Cluster& cluster_;
  Queue& queue_;
  Binder& binder_;
  ExtenderLine& extenders_;
  Decisions& decisions_;
  std::minstd_rand random_;
};

}  // namespace berth::scheduler

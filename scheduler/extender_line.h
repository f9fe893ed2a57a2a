#pragma once

#include <string>
#include <vector>

#include "scheduler/framework/extender.h"
#include "scheduler/queue/queue.h"

namespace berth::scheduler {

// Gives each extender one pod at a time, in the queue's order. Other pods go on meanwhile.
class ExtenderLine {
 public:
  ExtenderLine(const Extenders& extenders, Queue& queue, Decisions& decisions)
      : extenders_(extenders), queue_(queue), decisions_(decisions) {}

  // `pods` were tried together, and stay taken until the questions of some of them are answered.
  void Ask(const std::vector<QueuedPod*>& pods, AskExtenders ask, Time now);

  // Has the pods tried again, other than those whose answer is a failure.
  void Answer(const AskExtenders& ask, const ExtenderAnswers& answers);

  // Lets the next pod have an extender that is free.
  bool MayMove() const { return may_move_; }
  void Move();

 private:
  bool IsFreeFor(const api::Pod& pod) const;

  const Extenders& extenders_;
  Queue& queue_;
  Decisions& decisions_;
  std::vector<std::vector<PodPtr>> calls_;  // The pods of each AskExtenders that is unanswered.
  bool may_move_ = false;
};

}  // namespace berth::scheduler

#pragma once

#include <optional>

#include "base/ambiguous_write.h"
#include "base/clock.h"
#include "base/result.h"
#include "scheduler/framework/decision.h"

// What follows from the reply to a write. The driver adds the I/O, and the simulation its faults.
namespace berth::scheduler {

// Whether the error is other than that the object has changed or gone, which a watch will report.
bool IsSetback(const Error& error);

struct NextMove {
  enum class Kind { kSend, kLookUp, kEnd };

  Kind kind = Kind::kSend;
  Duration pause{};  // Before it.
  Result<> outcome;  // Of kEnd.
};

// The failures so far of one write that is harmless to repeat.
class FailedTries {
 public:
  void Add(Error error, Time now);

  const Error& last() const { return last_; }
  bool MayHaveLanded() const { return lands_by_.has_value(); }
  bool MayYetLand(Time now) const { return lands_by_ && now < *lands_by_; }

  // A server that fails this one write for ever must not pin its room for ever.
  bool AreExhausted() const;
  Duration NextPause();

 private:
  Error last_;
  std::optional<Time> lands_by_;
  int server_errors_ = 0;
  Duration pause_{};
};

// For an object whose name follows from its content, so that finding it there is success. It ends
// in failure only once no try can land any more.
class CreationRules {
 public:
  NextMove AfterReply(const Result<>& reply, Time now);

 private:
  FailedTries tries_;
};

// For a Binding. It ends in failure only if the pod is not bound and no try can bind it any more,
// so that its room and its slot are safe to give to another.
class BindingRules {
 public:
  enum class PodState { kUnknown, kBound, kUnbound, kGone };

  NextMove AfterReply(const Result<>& reply, Time now);
  NextMove AfterLookUp(PodState state, Time asked);

 private:
  FailedTries tries_;
};

// What to do with a pod's latest report. One that the pod shows already is kept, since the write of
// an earlier one may yet replace it.
enum class ReportFate { kWrite, kKeep, kForget };
ReportFate FateOf(const ReportUnscheduled& report, const api::Pod* as_watched);

// Of a group's pods that are told nothing new, one is enough.
bool DeservesAnEvent(const ReportUnscheduled& report);

}  // namespace berth::scheduler

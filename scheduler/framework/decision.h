#pragma once

#include <string>
#include <variant>
#include <vector>

#include "api/condition.h"
#include "scheduler/ledger/ledger.h"

namespace berth::scheduler {

// What the engine wants done. It does no I/O itself.

// Which try at scheduling a pod a decision comes from.
struct Attempt {
  int number = 0;
  Time started;
  Time first_queued;
};

// Answer with Engine::BindSucceeded or BindFailed, once it is known which.
struct Bind {
  PodPtr pod;
  std::string node;
  api::StringMap annotations;
  Attempt attempt;
};

// Tell the pod's user why it is still pending.
struct ReportUnscheduled {
  PodPtr pod;
  api::Condition condition;  // PodScheduled=False
  Attempt attempt;
};

// Engine::StartStatusWrite may have something new for this Reservation.
struct StoreReservation {
  std::string key;
};

using Decision = std::variant<Bind, ReportUnscheduled, StoreReservation>;
using Decisions = std::vector<Decision>;

}  // namespace berth::scheduler

#pragma once

#include <string>
#include <variant>
#include <vector>

#include "api/condition.h"
#include "scheduler/ledger/ledger.h"

namespace berth::scheduler {

// What the engine wants done. It does no I/O itself.

// Answer with Engine::BindSucceeded or BindFailed, once it is known which.
struct Bind {
  PodPtr pod;
  std::string node;
  api::StringMap annotations;
};

// Tell the pod's user why it is still pending.
struct ReportUnscheduled {
  PodPtr pod;
  api::Condition condition;  // PodScheduled=False
};

// Engine::StartStatusWrite may have something new for this Reservation.
struct StoreReservation {
  std::string key;
};

using Decision = std::variant<Bind, ReportUnscheduled, StoreReservation>;
using Decisions = std::vector<Decision>;

}  // namespace berth::scheduler

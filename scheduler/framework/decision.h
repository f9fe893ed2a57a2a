#pragma once

#include <string>
#include <variant>
#include <vector>

#include "api/condition.h"
#include "api/cover.h"
#include "api/reservation.h"
#include "scheduler/ledger/resident.h"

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

// Have the volume controller bind these claims, or a provisioner fill them, for the pod's node.
// If that can't be asked for, answer with Engine::Abandon.
struct BindVolumes {
  struct Pair {
    std::shared_ptr<const api::PersistentVolumeClaim> claim;
    std::shared_ptr<const api::PersistentVolume> volume;  // Null if one is to be made.
  };

  PodPtr pod;
  std::string node;
  std::vector<Pair> pairs;
};

// Evict the victims to make room for the pod. If one can't be, answer with Engine::Abandon.
struct Preempt {
  struct Victim {
    PodPtr pod;
    api::StringMap annotations;  // To write first.
  };

  PodPtr pod;
  api::StringMap annotations;
  std::string node;
  std::vector<Victim> victims;
  bool for_slot = false;  // Then `pod` only stands in for one, under its Reservation's name.
};

// Tell the pod's user why it is still pending.
struct ReportUnscheduled {
  PodPtr pod;
  api::Condition condition;  // PodScheduled=False
  std::string nominated_node;
  Attempt attempt;
};

// Engine::StartStatusWrite may have something new for this Reservation.
struct StoreReservation {
  std::string key;
};

// Create this Reservation for the deleted pod. If that is refused, Remove it from the engine.
struct StartHold {
  PodPtr pod;
  std::shared_ptr<const api::Reservation> reservation;
};

// Tell the user of a deleted pod that asked for a hold why there is none.
struct ReportNoHold {
  PodPtr pod;
  std::string why;
};

// Create the cover if it is missing, and make it stand. Answer with Engine::CoverRaised.
struct RaiseCover {
  api::Cover cover;
  api::Placement placement;
  std::string why_pending;
};

// Ask the API server for a shield that the watch has not shown. If there is none, say so with
// Engine::CoverMissing.
struct SeekCover {
  api::Cover cover;
};

// Delete the cover, however many tries that takes.
struct DropCover {
  api::ObjectMeta cover;
  bool at_once = false;  // No kubelet is there to finish the deletion.
};

using Decision = std::variant<Bind, BindVolumes, Preempt, ReportUnscheduled, StoreReservation,
                              StartHold, ReportNoHold, RaiseCover, SeekCover, DropCover>;
using Decisions = std::vector<Decision>;

}  // namespace berth::scheduler

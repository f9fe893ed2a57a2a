#pragma once

#include <optional>
#include <string>

#include "api/pod.h"
#include "scheduler/ledger/catalog.h"
#include "scheduler/reservations/calendar/timeline.h"

// When pods leave, and how room changes hands.
namespace berth::scheduler {

// A window's slots are placed this long before it starts, so that their shields stand by then. One
// that evicts closes just as early.
inline constexpr Duration kOpening = std::chrono::seconds(5);

// A pod's grace runs out this long before its end: time for its kubelet, and for that opening.
inline constexpr Duration kHandover = std::chrono::seconds(10);

// Nobody counts any more on a pod that is still there this long after its end.
inline constexpr Duration kOverdue = std::chrono::minutes(1);

// For a pod that is told to stop at `stop`, and the reverse.
inline Time EndAfter(Time stop, const api::Pod& pod) { return stop + pod.spec->grace + kHandover; }
inline Time EvictionFor(Time end, const api::Pod& pod) { return end - pod.spec->grace - kHandover; }

// Whoever deletes a pod may give it any grace, and Berth then cuts that back to the pod's own.
inline bool IsLeaving(const api::Pod& pod) { return pod.meta.deleted && !pod.lingers; }

// By its own activeDeadlineSeconds or its Job's, once those run.
std::optional<Time> DeadlineOf(const api::Pod& pod, const Catalog& catalog);

// The same, of a pod that is bound now.
std::optional<Time> DeadlineIfBound(const api::Pod& pod, const Catalog& catalog, Time now);

bool AsksToBorrow(const api::Pod& pod);

// On what terms Berth let a pod onto its node, as its Binding says.
struct Stay {
  static Stay Of(const api::StringMap& annotations);

  bool IsBorrowed() const { return !lender.empty(); }

  std::optional<Time> until;
  std::string lender;  // A UID.

  bool operator==(const Stay&) const = default;
};

}  // namespace berth::scheduler

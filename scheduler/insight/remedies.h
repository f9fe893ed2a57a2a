#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "scheduler/insight/obstacles.h"

namespace berth::scheduler {

// One thing that a person could change.
struct Edit {
  enum class Kind {
    kUncordon,
    kTolerate,      // The taint whose key is `subject`.
    kDropSelector,  // The nodeSelector's key `subject`.
    kDropNodeAffinity,
    kDropPodAffinity,
    kDropSpread,
    kDropHostPorts,
    kDropClaimPolicy,
    kLowerRequest,    // Of the resource `subject`, to `amount`.
    kEndReservation,  // `subject`
    kMovePod,         // `subject`
    kSetDeadline,     // activeDeadlineSeconds, to `amount`.
    kBorrow,          // From the Reservation `subject`.
    kShortenGrace,    // To `amount` seconds.
  };

  Kind kind;
  std::string subject;
  int64_t amount = 0;

  bool operator==(const Edit&) const = default;
};

// Edits that together make a pod fit a node, and of which none can be left out.
struct Remedy {
  std::string node;
  std::vector<Edit> edits;
};

// Makes those edits that are to the pod, and not to the cluster.
void EditPod(api::Pod& pod, const Edit& edit);

// Whether the edit is one that the user could make. Null allows all.
using EditFilter = std::function<bool(const Edit&)>;

// A few remedies of different kinds, the fewest edits first. Each has been tried on the plugins.
// `nodes` come closest first, and not all are searched, so a smaller one may exist.
std::vector<Remedy> FindRemedies(Cluster& cluster, const Profile& profile, const api::Pod& pod,
                                 std::span<const Obstacles> nodes,
                                 const EditFilter& is_possible = {});

}  // namespace berth::scheduler

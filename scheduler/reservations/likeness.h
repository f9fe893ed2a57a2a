#pragma once

#include <optional>
#include <vector>

#include "api/reservation.h"
#include "scheduler/framework/profile.h"

namespace berth::scheduler {

// The next pod of the workload that a Reservation is `like`.
struct Likeness {
  bool HeedsOtherPods() const {
    const api::Pod::Spec& spec = *pod.spec;
    return !spec.affinity.empty() || !spec.spread.empty() || !spec.ports.empty() || !claims.empty();
  }

  api::Pod pod;  // It has no name, and so lacks the claims that are named after it.
  std::vector<api::ClaimTemplate> claims;
  std::optional<int64_t> first_ordinal;  // Of a StatefulSet, whose pods' names are known.
  api::Additions additions;
  std::string additions_from;         // The UID of a pod.
  ProfilePtr profile;                 // Null unless Berth schedules the pod.
  std::optional<Time> waiting_since;  // If it is like a pod that has no node.
};

// Another pod like this one. It has no volumes, but keeps to the nodes that reach the bound ones.
api::Pod AnotherLike(const api::Pod& pod, const Catalog& catalog);

// Returns whether that narrowed anything.
bool KeepToVolumesOf(const api::Pod& pod, const Catalog& catalog, api::Placement& placement);

// Whether it names no controller of pods.
bool KnowsItsPodsByLabels(const api::Reservation::Like& like);

// The spec of a Reservation that has `like`, with all that it leaves out filled in. Without a
// `likeness` that comes from the status, which has enough to keep the slots as they are.
api::Reservation::Spec SpecWithDefaults(api::Reservation::Spec spec,
                                        const api::Reservation::Status& status,
                                        const Likeness* likeness);

}  // namespace berth::scheduler

#pragma once

#include <functional>

#include "api/codec/shield_pod.h"
#include "kube/runtime/manager.h"

namespace berth::reservation {

// Finds out by a dry run whether the API server lets pods tolerate the taints that are named after
// their extended resources, as on GKE and EKS. It writes that on the shields' PriorityClass, where
// every replica and the command line read it. It asks again now and then, as control planes change.
kube::Task<> LearnWhatPodsTolerate(kube::Manager* manager,
                                   std::function<codec::ShieldImage()> image_of_shields);

}  // namespace berth::reservation

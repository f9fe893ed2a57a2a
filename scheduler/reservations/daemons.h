#pragma once

#include <map>
#include <string>

#include "scheduler/framework/profile.h"

namespace berth::scheduler {

// DaemonSets' pods that have been found not to fit their nodes. Slots make way for them.
class WaitingDaemons {
 public:
  // Returns the pod's node if it is such a pod, and otherwise nothing.
  std::string Set(const PodPtr& pending);
  void Remove(Cluster& cluster, const api::Pod& pod);
  bool AreAnyOn(const std::string& node) const { return by_node_.contains(node); }

  // Nominates those that only slots keep off the node, after which the slots find themselves
  // crowded.
  void NominateOn(Cluster& cluster, const Profile& profile, NodeIndex node) const;

 private:
  std::map<std::string, std::map<std::string, PodPtr>> by_node_;  // And then by UID.
};

bool IsADaemon(const api::Pod& pod);

}  // namespace berth::scheduler

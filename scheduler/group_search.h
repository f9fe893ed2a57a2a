#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "scheduler/framework/cycle.h"
#include "scheduler/queue/queue.h"

namespace berth::scheduler {

// The ways in which a PodGroup is tried, one after another. Each is greedy.
//
// The largest pods go first. If the pods must share a topology domain, the first to be placed
// decides which, so each failure rules out the domain that it was in. Last, if not all pods are
// needed, the smallest go first. A group that has sites is then tried in the same ways
// without the site that it was at.
class GroupSearch {
 public:
  GroupSearch(const Cluster& cluster, std::vector<QueuedPod*> pods, const PodGroup& group);

  const std::vector<QueuedPod*>& order() const { return pods_; }
  const Profile& ProfileOf(const QueuedPod& pod) const;

  // Whether the try is at a site where all of the pods must fit, and not only a quorum.
  bool NeedsAll() const;

  // To be called while the pods of a try that failed are still assumed. False if no way is left.
  bool Advance();

 private:
  bool MustShareTheDomain(const api::Pod& pod) const;
  std::optional<std::string> NodeOf(const QueuedPod& pod) const;
  std::optional<std::string> Site() const;
  bool RuleOutTheDomain();
  bool RuleOutTheSite();
  void Narrow();
  void Sort(bool largest_first);

  const Cluster& cluster_;
  const PodGroup::Sites& sites_;
  std::vector<QueuedPod*> pods_;
  std::vector<api::AffinityTerm> terms_;  // By which they seek each other, all with one key.
  std::set<std::string> ruled_out_;
  std::set<std::string> ruled_out_sites_;
  std::map<const Profile*, Profile> at_other_sites_;
  std::map<const Profile*, Profile> narrowed_;  // To other domains too.
  bool may_try_the_smallest_ = false;
  bool is_largest_first_ = true;
};

}  // namespace berth::scheduler

#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "api/gang.h"
#include "scheduler/framework/args.h"
#include "scheduler/framework/cycle.h"

namespace berth::scheduler {

// Counts each gang's living pods that have a node, or are assumed to. In the Cluster's state.
class GangCensus : public PodObserver {
 public:
  struct Count {
    int64_t all = 0;
    std::map<std::string, int64_t, std::less<>> by_task;
  };

  const Count& Of(const std::string& gang_key) const;

  void OnAdded(const Resident& pod) override { Add(*pod.pod, +1); }
  void OnRemoved(const Resident& pod) override { Add(*pod.pod, -1); }

 private:
  void Add(const api::Pod& pod, int64_t sign);

  std::unordered_map<std::string, Count> counts_;
};

// A gang as it stands, for one of its pods.
struct Gang {
  // The pod must be in one. An error says why the gang can't start, wherever there is room.
  static Result<Gang> Of(const api::ObjectMeta& pod, const Cluster& cluster);

  bool HasStarted() const { return unmet.empty(); }

  std::string name;
  api::GangTerms terms;
  int64_t placed = 0;  // With those of its Job that have succeeded.
  std::vector<PodGroup::Quorum> unmet;
};

// Finished pods are out of sight, but their Job has counted them.
int64_t SucceededBefore(const api::ObjectMeta& pod, const Catalog& catalog);

// Of the Coscheduling plugin.
struct CoschedulingArgs {
  int64_t wait_seconds = 60;
  int64_t hold_after_seconds = 60;
  int64_t hold_for_seconds = 3600;

  void Describe(ArgsVisitor& args);
};

// Null if the profile doesn't run that plugin.
const CoschedulingArgs* CoschedulingArgsOf(const Profile& profile);

}  // namespace berth::scheduler

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// How a namespace's pods and idle held room stand against its ResourceQuotas, at one moment.
//
// It counts pods itself. A quota's status runs ahead of the watch on pods, and would show an owner
// before we could tell that it is one.
class QuotaUse {
 public:
  // What one entry of one quota leaves for idle held room.
  struct Budget {
    const api::ResourceQuota* quota;
    const api::ResourceQuota::Entry* entry;
    bool is_waived = false;  // A policy's maxHeld names the resource.
    int64_t most = 0;
    int64_t held = 0;

    bool Counts(const Hold& hold) const;
    bool Binds(const Hold& hold) const { return !is_waived && Counts(hold); }
  };

  QuotaUse(const Cluster& cluster, const std::string& ns);

  const std::vector<Budget>& budgets() const { return budgets_; }

  // The slots that must go for every budget to be kept: idle ones before those in use, and of each
  // the lowest and newest first. They are no longer counted.
  std::vector<SlotKey> TakeSurplus();

 private:
  const Cluster& cluster_;
  std::string ns_;
  std::vector<Budget> budgets_;  // One for each line of the NamespaceUse.
};

bool IsCountedBy(const api::ResourceQuota& quota, const Hold& hold);

// Whether the pod has yet to take a slot that may be there for it.
bool IsAWaitingOwner(const Cluster& cluster, const api::Pod& pod);

// Whether the room that a pod takes of a slot is not also charged to the quota as held. A slot
// lends its priority to a lesser pod, so a quota that doesn't count that pod goes on counting the
// room.
bool PaysForItsRoom(const api::Pod& pod, const Hold& hold, const api::ResourceQuota& quota);

// What a slot of this size counts as: that, and one pod.
api::Resources WithOnePod(api::Resources size);

// What a policy's maxHeld counts of the hold.
api::Resources HeldBy(const Hold& hold);

// An empty slot stands for the pod that it is like, whose limits may be more than its requests.
int64_t UseByAnEmptySlot(const Hold& hold, const api::Resources& size,
                         const api::ResourceQuota::Entry& entry);

// What a new slot of the hold adds to the use of a quota's entry.
int64_t CostOfASlot(const Cluster& cluster, const Hold& hold,
                    const api::ResourceQuota::Entry& entry);

}  // namespace berth::scheduler

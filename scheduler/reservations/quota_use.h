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
  struct IdleRoom {
    const Hold* hold;
    const Hold::Slot* slot;
    std::vector<int64_t> amounts;  // By budget.
  };

  void CountPods(const Cluster& cluster, const std::string& ns);
  void CountSlots(const Cluster& cluster, const std::string& ns);
  IdleRoom IdleRoomOf(const Hold& hold, const Hold::Slot& slot,
                      const std::vector<const Resident*>& pods) const;
  void Count(const IdleRoom& room, int64_t sign);

  std::vector<Budget> budgets_;
  std::vector<IdleRoom> rooms_;  // By rank.
};

// Whether the pod has yet to take a slot that may be there for it.
bool IsAWaitingOwner(const Cluster& cluster, const api::Pod& pod);

// Whether the room that a pod takes of a slot is not also charged to the quota as held. A slot
// lends its priority to a lesser pod, so a quota that doesn't count that pod goes on counting the
// room.
bool PaysForItsRoom(const api::Pod& pod, const Hold& hold, const api::ResourceQuota& quota);

// What a slot of this size counts as: that, and one pod.
api::Resources WithOnePod(api::Resources size);

// What a new slot of the hold adds to the use of a quota's entry.
int64_t CostOfASlot(const Cluster& cluster, const Hold& hold,
                    const api::ResourceQuota::Entry& entry);

}  // namespace berth::scheduler

#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "scheduler/reservations/supposed_pods.h"

namespace berth::scheduler {

// Schedules the next pods of the workload that a hold is `like` into its idle slots, by the same
// plugins and in the same order as the real ones will be. So each is judged beside the earlier
// ones, as affinity, spread, ports and volumes need. They stay in the cluster for as long as this
// lives.
class Rehearsal {
 public:
  // The slots in `leaving` get no pod.
  Rehearsal(Cluster& cluster, const Profile& profile, const Hold& hold,
            const std::set<int64_t>& leaving = {});

  // By slot: the name of its pod. An idle slot that has none is of no use.
  const std::map<int64_t, std::string>& seated() const { return seated_; }

  // For planning more slots, which must not spoil those of lesser holds either.
  void SeatLesserRivals() { SeatRivals(/*lesser=*/true); }
  const api::Pod& FirstWithoutASlot();
  void SeatIt(const SlotKey& new_slot);

 private:
  void SeatRivals(bool lesser);
  void SeatEach(std::vector<const Hold::Slot*> slots);
  const Hold::Slot* FirstThatSuits(const api::Pod& pod,
                                   const std::vector<const Hold::Slot*>& slots);

  Cluster& cluster_;
  const Profile& profile_;
  const Hold& hold_;
  std::deque<SupposedPods> rivals_;  // Of other holds, whose pods could get in the way.
  SupposedPods pods_;
  std::deque<api::Pod> unseated_;
  std::map<int64_t, std::string> seated_;
};

// Rehearses, and marks which of the hold's slots suit.
void JudgeByRehearsal(Cluster& cluster, const Profile& profile, Hold& hold, Time now);

}  // namespace berth::scheduler

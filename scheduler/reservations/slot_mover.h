#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "scheduler/reservations/allowance.h"
#include "scheduler/reservations/planner.h"

namespace berth::scheduler {

// How long victims may take to show as terminating, and how often stubborn ones are looked at.
inline constexpr Duration kEvictionPatience = std::chrono::seconds(10);

// What the placing of slots means for the rest of the cluster.
struct Allocation {
  std::vector<Preempt> preemptions;
  std::set<const Hold*> to_review;
  std::set<std::string> gathering_on;  // Nodes whose free room has yet to be shared out.
  std::optional<Amounts> wants;        // What a node must have free to be worth another try.
};

// Gives the hold the plan's slots.
void Carry(const Plan& plan, Cluster& cluster, Hold& hold, Allocation& allocation);

// Improves the slots that a Reservation has. A slot lets go of its room only once it has better.
class SlotMover {
 public:
  SlotMover(Cluster& cluster, const Profile& profile, Hold& hold, Planner& planner,
            Allocation& allocation, Time now)
      : cluster_(cluster),
        profile_(profile),
        hold_(hold),
        planner_(planner),
        allocation_(allocation),
        now_(now) {}

  // Brings each slot to the spec's size, on a node that suits: where it is, or elsewhere if it is
  // idle. Returns why no node would take the last that tried.
  std::string Mend(Allowance& allowance);

  // Has the undersized slots on the node take what is free there.
  void Regrow(NodeIndex node, Allowance& allowance);

  void MoveGatherers();

  // Places a successor for each slot that is departing, and drops those whose successors are held.
  void Relieve(Allowance& allowance);

  // Moves packed slots that are short of room to a domain that has it for `count`, if all are idle.
  // Returns whether it did.
  bool Repack(int64_t count);

 private:
  using Ids = std::set<int64_t>;

  void GrowInPlace(Ids& growing);
  void GrowInPart(const Hold::Slot& slot);
  Ids Movable(const Ids& among, bool in_trouble) const;
  Plan PlanMove(const Ids& leaving, Planner::Means means);
  bool Move(const Ids& leaving, const Plan& plan);
  void Regather();

  Cluster& cluster_;
  const Profile& profile_;
  Hold& hold_;
  Planner& planner_;
  Allocation& allocation_;
  Time now_;
};

}  // namespace berth::scheduler

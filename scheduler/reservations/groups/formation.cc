#include "scheduler/reservations/groups/formation.h"

#include <algorithm>
#include <ranges>

#include "api/time.h"
#include "scheduler/reservations/groups/group_planner.h"
#include "scheduler/reservations/next_pod.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

void Tell(const HoldGroup& group, const Hold::InGroup& standing, Allocation& allocation) {
  for (Hold* member : group.members) {
    if (member->in_group() == standing) continue;
    member->SetInGroup(standing);
    allocation.to_review.insert(member);
  }
}

void Dissolve(const HoldGroup& group, Allocation& allocation) {
  for (Hold* member : group.members) {
    member->needs_answer = true;
    if (!member->slots().empty()) allocation.to_review.insert(member);
    member->DropUnpromised();
  }
}

// Takes in one more node's pods. Nothing stays nothing, as one end that is unknown is enough.
void Await(const Prospect& prospect, std::optional<Time>& expected) {
  if (prospect.ending != Prospect::Ending::kInTime) expected.reset();
  if (expected) expected = std::max(*expected, prospect.when);
}

Hold::InGroup WhileGathering(const Cluster& cluster, const HoldGroup& group) {
  Hold::InGroup standing{.room_expected = Time()};
  std::vector<const Hold::Slot*> waiting;
  int64_t slots = 0;
  for (const Hold* member : group.members) {
    for (const Hold::Slot& slot : member->slots() | std::views::values) {
      ++slots;
      if (member->IsRipe(slot)) continue;
      waiting.push_back(&slot);
      const Room& room = member->RoomOf(slot);
      if (standing.room_expected)
        Await(Prospect::On(cluster, room.node, room.goal, kNever, &room), standing.room_expected);
    }
  }
  if (standing.room_expected == Time()) standing.room_expected.reset();
  if (waiting.empty()) return standing;
  standing.problem = {
      "Gathering", fmt::format("{} of the {} slots of group {} wait for room, the first on node {}",
                               waiting.size(), slots, group.declared.name, waiting[0]->node)};
  if (standing.room_expected)
    standing.problem->message +=
        "; the pods in their way are due to stop by " + api::FormatTime(*standing.room_expected);
  return standing;
}

Hold::InGroup OnceFormed(const HoldGroup& group) {
  for (const Hold* it : group.members) {
    if (it->CountHeld() + it->spent() >= it->spec().count) continue;
    return {.problem = {{"WaitingForGroup",
                         fmt::format("Reservation {} of group {} lacks some of its slots",
                                     it->meta().name, group.declared.name)}}};
  }
  return {};
}

void TryForRoom(Cluster& cluster, const HoldGroup& group, Precedence& precedence,
                std::minstd_rand& random, Time now, Allocation& allocation) {
  const HoldRank rank = group.Rank();
  precedence.GiveTurns(*FindHold(cluster, rank.ns, rank.uid), BuiltInProfileOf(cluster), now);
  const GroupPlan plan =
      PlanGroup(cluster, group, [&](const HoldGroup& it) { return it.Rank() > rank; }, random, now);
  for (Hold* member : group.members) member->needs_answer = false;
  if (plan.problem)
    return Tell(group,
                {.problem = plan.problem, .is_refused = true, .lacks_nodes = plan.lacks_nodes},
                allocation);

  for (const HoldGroup& other : plan.displaced) Dissolve(other, allocation);
  for (const auto& [member, part] : plan.parts) {
    Carry(part, cluster, *member, allocation);
    if (!part.preemptions.empty()) member->next_eviction = now + kEvictionPatience;
    allocation.to_review.insert(member);
  }
  Tell(group, {}, allocation);
}

// Holds that are in the cluster's state for as long as this lives, and never get a slot.
class SupposedHolds {
 public:
  SupposedHolds(Cluster& cluster, const std::vector<api::Reservation>& reservations)
      : cluster_(cluster) {
    for (api::Reservation it : reservations) {
      it.meta.uid = "supposed-" + it.meta.name;
      Hold& hold = AllHolds(cluster)[it.meta.ns].try_emplace(it.meta.uid, cluster).first->second;
      hold.Observe(std::make_shared<const api::Reservation>(std::move(it)));
      if (hold.spec().like) FollowWorkload(cluster, hold);
      hold.SetTerms(hold.TermsIn(cluster.catalog));
      OwnersOf(cluster).Set(hold.meta(), hold.spec().owners);
      EnlistInGroup(cluster, hold);
      holds_.push_back(&hold);
    }
  }
  ~SupposedHolds() {
    for (const Hold* hold : holds_) EraseHold(cluster_, *hold);
  }
  SupposedHolds(const SupposedHolds&) = delete;
  SupposedHolds& operator=(const SupposedHolds&) = delete;

  HoldGroup AsGroup() const { return {*holds_[0]->spec().group, holds_}; }

 private:
  Cluster& cluster_;
  std::vector<Hold*> holds_;
};

}  // namespace

bool FormGroup(Cluster& cluster, Hold& member, Precedence& precedence, std::minstd_rand& random,
               Time now, Allocation& allocation) {
  const HoldGroup group = HoldGroup::Of(cluster, member);
  if (std::optional<Hold::Problem> why = group.WhyIncomplete(now)) {
    Dissolve(group, allocation);
    Tell(group, {.problem = std::move(why)}, allocation);
    return false;
  }
  if (group.HasAllSlots()) return true;

  // Planned afresh, it takes back what it has gathered before anybody else can.
  if (group.HasAnySlot()) Dissolve(group, allocation);
  if (!member.in_group().is_refused || std::ranges::any_of(group.members, &Hold::needs_answer))
    TryForRoom(cluster, group, precedence, random, now, allocation);
  if (member.in_group().lacks_nodes) {
    member.SetHeadroom(Allowance(cluster, member, QuotaUse(cluster, member.meta().ns)).Headroom());
    member.remarks.fit_nowhere = member.remarks.headroom.to_ask_for;
  }
  return false;
}

void SettleGroup(Cluster& cluster, Hold& member, Allocation& allocation) {
  const HoldGroup group = HoldGroup::Of(cluster, member);
  if (group.IsFormed()) return Tell(group, OnceFormed(group), allocation);
  if (!group.HasAllSlots()) return (void)allocation.to_review.insert(&member);

  const Hold::InGroup standing = WhileGathering(cluster, group);
  Tell(group, standing, allocation);
  if (standing.problem) return;
  for (Hold* it : group.members) {
    for (const Hold::Slot& slot : it->slots() | std::views::values) {
      it->Complete(slot.id);
      allocation.to_review.insert(it);
    }
  }
}

GroupForecast ForecastGroup(Cluster& cluster, const std::vector<api::Reservation>& members,
                            Time yields_to_those_before, Time now) {
  const SupposedHolds holds(cluster, members);
  const HoldGroup group = holds.AsGroup();
  const HoldRank rank = group.Rank();
  const auto may_displace = [&](const HoldGroup& it) {
    return it.Rank() > rank && it.members[0]->meta().created >= yields_to_those_before;
  };
  std::minstd_rand random;
  const GroupPlan plan = PlanGroup(cluster, group, may_displace, random, now);
  if (plan.problem) return {plan.problem};

  GroupForecast forecast{.room_expected = Time()};
  std::map<NodeIndex, Amounts> wanted;
  for (const auto& [member, part] : plan.parts) {
    const Amounts each = cluster.ledger.Measure(PodOfSize(member->spec().size));
    for (const Plan::Site& site : part.sites) wanted[*cluster.nodes().Find(site.node)].Add(each);
    forecast.would_gather |= part.in_free_room < std::ssize(part.sites);
  }
  for (const auto& [node, amounts] : wanted)
    Await(Prospect::On(cluster, node, amounts, kNever, nullptr), forecast.room_expected);
  if (forecast.room_expected == Time()) forecast.room_expected.reset();
  return forecast;
}

}  // namespace berth::scheduler

#include "scheduler/reservations/groups/hold_group.h"

#include <algorithm>
#include <ranges>

namespace berth::scheduler {
namespace {

auto& GroupsOf(auto& cluster) { return cluster.template State<ReservationState>().groups; }

bool IsOutOfItsGroup(const Hold& hold) {
  return hold.HasEnded() && hold.end() != Hold::Phase::kClaimed;
}

bool ShowsItsGroupFormed(const Hold& hold) {
  return !IsOutOfItsGroup(hold) &&
         (hold.IsPromised() ||
          !std::ranges::all_of(hold.slots() | std::views::values, &Hold::Slot::gathering));
}

}  // namespace

HoldGroup HoldGroup::Of(Cluster& cluster, const Hold& member) {
  HoldGroup group{*member.spec().group};
  for (const std::string& uid : GroupsOf(cluster).at(GroupKeyOf(member))) {
    Hold* hold = FindHold(cluster, member.meta().ns, uid);
    if (!IsOutOfItsGroup(*hold)) group.members.push_back(hold);
  }
  return group;
}

bool HoldGroup::IsFormed() const {
  return std::ranges::any_of(members, [](const Hold* it) { return ShowsItsGroupFormed(*it); });
}

bool HoldGroup::HasAllSlots() const {
  return std::ranges::all_of(
      members, [](const Hold* it) { return std::ssize(it->slots()) >= it->spec().count; });
}

bool HoldGroup::HasAnySlot() const {
  return std::ranges::any_of(members, [](const Hold* it) { return !it->slots().empty(); });
}

HoldRank HoldGroup::Rank() const {
  return std::ranges::max(members | std::views::transform([](const Hold* it) {
                            HoldRank rank = HoldRank::Of(*it);
                            if (const Likeness* like = it->likeness())
                              rank.created = *Earliest(rank.created, like->waiting_since);
                            return rank;
                          }));
}

std::optional<Hold::Problem> HoldGroup::WhyIncomplete(Time now) const {
  int64_t present = 0;
  for (const Hold* it : members) {
    const Hold& first = *members[0];
    if (it->spec().group != first.spec().group || it->spec().firm != first.spec().firm) {
      return {
          {"InvalidGroup",
           fmt::format("Reservations {} and {} of group {} differ in {}", first.meta().name,
                       it->meta().name, declared.name,
                       it->spec().firm != first.spec().firm ? "spec.firm" : "spec.group.size")}};
    }
    if (it->Expiry().value_or(kNever) > now) ++present;
  }
  if (present < declared.size) {
    return {{"WaitingForGroup", fmt::format("group {} has {} of its {} Reservations", declared.name,
                                            present, declared.size)}};
  }
  for (const Hold* it : members) {
    if (it->spec().firm || !it->spec().start_at || it->Start() <= now) continue;
    return {{"WaitingForGroup", fmt::format("Reservation {} of group {} has yet to start",
                                            it->meta().name, declared.name)}};
  }
  return std::nullopt;
}

std::vector<Hold*> HoldGroup::LargestFirst() const {
  std::vector<Hold*> sorted = members;
  std::ranges::stable_sort(sorted, std::greater(), [](const Hold* it) {
    const api::Reservation::Spec& spec = it->spec();
    int64_t devices = 0;
    for (const auto& [name, amount] : api::WithoutBandwidth(spec.size)) {
      if (name.find('/') != std::string::npos) devices += amount;
    }
    const bool is_choosy =
        !spec.placement.node_selector.empty() || spec.placement.node_affinity.required;
    return std::tuple(!spec.placement.node_name.empty(), devices, is_choosy, spec.size[api::kCpu],
                      spec.size[api::kMemory]);
  });
  // Pods that seek others of the group can be placed only once those are.
  std::ranges::stable_partition(sorted, [](const Hold* it) {
    return it->likeness() == nullptr || !api::SeeksOtherPods(it->likeness()->pod);
  });
  return sorted;
}

bool IsForming(const Cluster& cluster, const Hold& hold) {
  return hold.spec().group && !hold.spec().firm &&
         std::ranges::none_of(GroupsOf(cluster).at(GroupKeyOf(hold)), [&](const std::string& uid) {
           return ShowsItsGroupFormed(*FindHold(cluster, hold.meta().ns, uid));
         });
}

std::vector<HoldGroup> GatheringGroups(Cluster& cluster) {
  std::vector<HoldGroup> gathering;
  for (const auto& [key, uids] : GroupsOf(cluster)) {
    HoldGroup group =
        HoldGroup::Of(cluster, *FindHold(cluster, key.substr(0, key.find('/')), *uids.begin()));
    if (group.HasAnySlot() && !group.IsFormed()) gathering.push_back(std::move(group));
  }
  return gathering;
}

void EnlistInGroup(Cluster& cluster, const Hold& hold) {
  if (hold.spec().group) GroupsOf(cluster)[GroupKeyOf(hold)].insert(hold.meta().uid);
}

void StrikeFromGroup(Cluster& cluster, const Hold& hold) {
  const auto group = GroupsOf(cluster).find(GroupKeyOf(hold));
  if (group == GroupsOf(cluster).end()) return;
  group->second.erase(hold.meta().uid);
  if (group->second.empty()) GroupsOf(cluster).erase(group);
}

void EraseHold(Cluster& cluster, const Hold& hold) {
  StrikeFromGroup(cluster, hold);
  OwnersOf(cluster).Remove(hold.meta().uid);
  UseCountsOf(cluster).OnErased(hold);
  cluster.State<ReservationState>().heeding_pods.erase({hold.meta().ns, hold.meta().uid});
  const auto in_namespace = AllHolds(cluster).find(hold.meta().ns);
  in_namespace->second.erase(in_namespace->second.find(hold.meta().uid));
  if (in_namespace->second.empty()) AllHolds(cluster).erase(in_namespace);
}

}  // namespace berth::scheduler

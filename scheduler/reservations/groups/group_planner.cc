#include "scheduler/reservations/groups/group_planner.h"

#include <algorithm>
#include <deque>
#include <ranges>

#include "scheduler/reservations/allowance.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

// A node label whose value some of the members must share, by packBy or by their pods' affinity.
struct SharedLabel {
  std::string key;
  std::set<const Hold*> among;
};

std::optional<SharedLabel> SharedLabelOf(const std::vector<Hold*>& members) {
  std::optional<SharedLabel> shared;
  const auto share = [&](const std::string& key, const Hold* member) {
    if (!shared) shared = {key};
    if (shared->key == key) shared->among.insert(member);
  };
  for (const Hold* one : members) {
    if (!one->spec().pack_by.empty()) share(one->spec().pack_by, one);
    for (const Hold* other : members) {
      if (one->likeness() == nullptr || other->likeness() == nullptr) continue;
      for (const api::AffinityTerm& term : one->likeness()->pod.spec->affinity) {
        if (!term.Seeks(other->likeness()->pod.meta)) continue;
        share(term.topology_key, one);
        share(term.topology_key, other);
      }
    }
  }
  return shared;
}

int64_t CountInFreeRoom(const GroupPlan& plan) {
  int64_t count = 0;
  for (const Plan& part : plan.parts | std::views::values) count += part.in_free_room;
  return count;
}

bool GathersOnANodeOf(const HoldGroup& other, const GroupPlan& plan) {
  std::set<std::string_view> nodes;
  for (const Hold* member : other.members) {
    for (const Hold::Slot& slot : member->slots() | std::views::values) nodes.insert(slot.node);
  }
  return std::ranges::any_of(plan.parts | std::views::values, [&](const Plan& part) {
    return std::ranges::any_of(part.sites,
                               [&](const Plan::Site& it) { return nodes.contains(it.node); });
  });
}

bool IsOnANodeThatWouldSuit(const Cluster& cluster, const HoldGroup& other,
                            const HoldGroup& group) {
  for (const Hold* member : other.members) {
    for (const Hold::Slot& slot : member->slots() | std::views::values) {
      const api::Node* node = cluster.nodes().At(member->RoomOf(slot).node);
      const auto suits = [&](const Hold* it) {
        return it->spec().placement.Selects(node->meta) &&
               node->allocatable.Contains(api::WithoutBandwidth(it->spec().size));
      };
      if (node != nullptr && std::ranges::any_of(group.members, suits)) return true;
    }
  }
  return false;
}

class GroupPlanner {
 public:
  GroupPlanner(Cluster& cluster, const HoldGroup& group, std::minstd_rand& random, Time now)
      : cluster_(cluster),
        name_(group.declared.name),
        members_(group.LargestFirst()),
        shared_(SharedLabelOf(members_)),
        random_(random),
        now_(now) {}

  std::optional<Hold::Problem> WhyNotAllowed() const {
    const QuotaUse quotas(cluster_, members_[0]->meta().ns);
    for (size_t i = 0; i < members_.size(); ++i) {
      const Hold& member = *members_[i];
      if (auto why = WhyNotPlaced(member)) return About(member, *why);
      Allowance allowance(cluster_, member, quotas, std::span(members_).first(i));
      if (allowance.Headroom().to_hold >= member.spec().count) continue;
      const Hold::Problem& limit = *allowance.limit_reached();
      return {{limit.reason,
               fmt::format("group {} needs all its slots at once, but {}", name_, limit.message)}};
    }
    return std::nullopt;
  }

  GroupPlan InTheBestDomain() {
    if (!shared_) return Within(std::nullopt);
    const Hold& largest = **std::ranges::find_if(
        members_, [&](const Hold* it) { return shared_->among.contains(it); });
    std::map<std::string, int64_t> room =
        RoomByDomain(cluster_, ProfileOf(largest), largest, shared_->key);
    room.erase("");
    int64_t slots = 0;
    for (const Hold* it : members_) slots += it->spec().count;

    std::optional<GroupPlan> best;
    const auto merit = [](const GroupPlan& it) {
      return std::pair(!it.problem, CountInFreeRoom(it));
    };
    for (const std::string& domain : BestDomains(room, largest.spec().count)) {
      GroupPlan plan = Within(domain);
      if (!best || merit(plan) > merit(*best)) best = std::move(plan);
      if (CountInFreeRoom(*best) == slots) break;
    }
    return best ? std::move(*best) : Within(std::nullopt);
  }

 private:
  const Profile& ProfileOf(const Hold& member) const {
    return ProfileFor(member, BuiltInProfileOf(cluster_));
  }

  static std::optional<Hold::Problem> WhyNotPlaced(const Hold& member) {
    if (!member.reservation().errors.empty()) return {{"InvalidGroup", "its spec has errors"}};
    if (member.MayPlace()) return std::nullopt;
    return member.workload_problem.value_or(
        Hold::Problem{"WorkloadNotFound", "its workload is unknown"});
  }

  Hold::Problem About(const Hold& member, const Hold::Problem& why) const {
    return {why.reason, fmt::format("group {} waits for Reservation {}: {}", name_,
                                    member.meta().name, why.message)};
  }

  // Each member is planned beside the slots and the pods of those before it.
  GroupPlan Within(const std::optional<std::string>& domain) {
    GroupPlan whole;
    WhatIf what_if(cluster_.ledger);
    std::deque<SupposedPods> pods;
    for (Hold* member : members_) {
      Planner planner(cluster_, ProfileOf(*member), *member, random_, now_);
      if (domain && shared_->among.contains(member)) planner.Confine(shared_->key, *domain);
      const int64_t count = member->spec().count;
      const Plan& plan =
          whole.parts.emplace_back(member, planner.Find(count, Planner::Means::kAll)).second;
      if (const int64_t lacking = count - std::ssize(plan.sites); lacking > 0) {
        whole.problem = {"Unschedulable",
                         fmt::format("group {} needs all its slots at once, and {} of the {} of "
                                     "Reservation {} fit nowhere: {}",
                                     name_, lacking, count, member->meta().name, plan.rejections)};
        whole.lacks_nodes = true;
        break;
      }
      if (member->likeness() != nullptr) pods.emplace_back(cluster_, ProfileOf(*member), *member);
      Suppose(*member, plan, what_if, member->likeness() != nullptr ? &pods.back() : nullptr);
    }
    return whole;
  }

  void Suppose(const Hold& member, const Plan& plan, WhatIf& what_if, SupposedPods* pods) {
    for (const Preempt& preemption : plan.preemptions) {
      for (const Preempt::Victim& victim : preemption.victims)
        what_if.Remove(*cluster_.ledger.FindPod(victim.pod->meta.uid));
    }
    const Amounts each = cluster_.ledger.Measure(PodOfSize(member.spec().size));
    int64_t unused_id = 0;
    for (const Plan::Site& site : plan.sites) {
      for (const auto& [other, key] : TenantsOf(cluster_, *cluster_.nodes().Find(site.node))) {
        if (site.displaces && MayDisplace(member, *other, *other->Find(key))) what_if.Release(key);
      }
      const SlotKey slot{member.meta().uid, --unused_id, member.meta().ns, site.node};
      what_if.Hold(slot, each);
      if (pods != nullptr) pods->Seat(pods->Next(), slot, member.spec().size);
    }
  }

  Cluster& cluster_;
  std::string name_;
  std::vector<Hold*> members_;
  std::optional<SharedLabel> shared_;
  std::minstd_rand& random_;
  Time now_;
};

}  // namespace

GroupPlan PlanGroup(Cluster& cluster, const HoldGroup& group,
                    const std::function<bool(const HoldGroup&)>& may_displace,
                    std::minstd_rand& random, Time now) {
  GroupPlanner planner(cluster, group, random, now);
  if (auto why = planner.WhyNotAllowed()) return {.problem = std::move(why)};
  GroupPlan plan = planner.InTheBestDomain();
  if (!plan.problem) return plan;

  std::vector<HoldGroup> lesser = GatheringGroups(cluster);
  const bool do_others_go_first = std::ranges::any_of(lesser, [&](const HoldGroup& it) {
    return !may_displace(it) && IsOnANodeThatWouldSuit(cluster, it, group);
  });
  std::erase_if(lesser, std::not_fn(may_displace));
  if (!lesser.empty()) {
    WhatIf what_if(cluster.ledger);
    for (const HoldGroup& other : lesser) {
      for (const Hold* member : other.members) {
        for (const Hold::Slot& slot : member->slots() | std::views::values) {
          what_if.StopGathering(member->KeyOf(slot));
          what_if.Release(member->KeyOf(slot));
        }
      }
    }
    plan = planner.InTheBestDomain();
  }
  if (!plan.problem) {
    std::ranges::copy_if(lesser, std::back_inserter(plan.displaced),
                         [&](const HoldGroup& it) { return GathersOnANodeOf(it, plan); });
  } else if (do_others_go_first) {
    plan.problem->message += " It can't use the nodes on which earlier groups gather.";
  }
  return plan;
}

}  // namespace berth::scheduler

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "scheduler/reservations/expected_daemons.h"
#include "scheduler/reservations/probe.h"
#include "scheduler/reservations/prospect.h"
#include "scheduler/reservations/rehearsal.h"

namespace berth::scheduler {

// Where more slots of one Reservation could go, and at what price.
struct Plan {
  struct Site {
    std::string node;
    bool gathering = false;
    bool displaces = false;  // The lesser slots on the node must go.
  };

  std::vector<Site> sites;
  std::vector<Preempt> preemptions;
  int64_t in_free_room = 0;  // So many of the sites cost nobody anything.
  std::string rejections;    // Why not more than that.
};

// Whether a preempting Reservation may take the room of this slot of another.
bool MayDisplace(const Hold& hold, const Hold& other, const Hold::Slot& slot);

// With packBy: its value on the nodes of the hold's slots. Nothing if it has none.
std::optional<std::string> DomainOfSlots(const Cluster& cluster, const Hold& hold);

// For each value of the label that a suitable node has, how many more slots there is free room for.
std::map<std::string, int64_t> RoomByDomain(Cluster& cluster, const Profile& profile,
                                            const Hold& hold, const std::string& key);

// The few of those that are worth a plan: the smallest with room for all, then the largest others.
std::vector<std::string> BestDomains(const std::map<std::string, int64_t>& room, int64_t count);

// Finds nodes for slots, trying the gentlest way first. It leaves the cluster as it found it.
class Planner {
 public:
  enum class Means {
    kFreeRoom,
    kFreeRoomAfresh,  // With packBy, also in other domains than that of the slots it has.
    kComingRoom,      // Also what a node has that is still starting.
    kAssuredRoom,     // Also what preemption clears.
    kAll,
  };

  Planner(Cluster& cluster, const Profile& profile, const Hold& hold, std::minstd_rand& random,
          Time now)
      : cluster_(cluster), profile_(profile), hold_(hold), random_(random), now_(now) {}

  // Narrows the nodes with free room for the next slot, before they are scored.
  using Preference = std::function<void(std::vector<NodeIndex>&, const Plan& so_far)>;
  void Prefer(Preference preference) { prefer_ = std::move(preference); }

  // The new slots may be in place of those in `leaving`.
  Plan Find(int64_t count, Means means, std::set<int64_t> leaving = {});

  // Keeps its plans to the nodes with this label.
  void Confine(std::string key, std::string value) {
    confined_ = {std::move(key), std::move(value)};
  }

  // For the slot that has `own` there, or else for one more.
  Prospect ProspectOn(NodeIndex node, const Room* own = nullptr) const;

  // From when its plans would leave no more room for DaemonSets on some node.
  std::optional<Time> daemons_awaited_until() const { return daemons_.first_lapse(); }

 private:
  // A plan in the making, whose slots are in the ledger.
  struct Draft {
    explicit Draft(Ledger& ledger) : what_if(ledger) {}

    WhatIf what_if;
    std::optional<Rehearsal> rehearsal;  // With `like`.
    Plan plan;
    api::Placement placement;
    int64_t lacking = 0;
    std::map<std::string_view, int64_t> slots_by_domain;  // For spreadBy.
  };

  Plan FindAtOneSite(const api::Placement& anywhere, int64_t count, Means means);
  Plan FindPacked(const api::Placement& anywhere, int64_t count, Means means);
  Plan FindWithin(api::Placement placement, int64_t count, Means means);
  std::vector<std::string> DomainsToPackInto(int64_t count, Means means);
  Probe ProbeFor(Draft& draft, const api::Placement& placement, int64_t priority);
  void TakeOpenNodes(Draft& draft, const api::Placement& placement, Plan::Site how);
  void KeepNearest(Draft& draft, api::Placement placement, int64_t priority, Probe::Survey& survey);
  void Displace(Draft& draft);
  void Evict(Draft& draft);
  void GatherOnClosest(Draft& draft, const Plan::Site& how);
  std::vector<NodeIndex> NodesToGatherOn(Draft& draft);
  bool DoesAnotherGroupGatherOn(NodeIndex node) const;
  bool CouldEverFit(NodeIndex node, const Amounts& amounts) const;
  void KeepEmptiestDomains(const Draft& draft, std::vector<NodeIndex>& nodes) const;
  void Add(Draft& draft, NodeIndex node, const Amounts& amounts, Plan::Site how);
  std::string_view DomainOf(NodeIndex node, const std::string& key) const;

  Cluster& cluster_;
  const Profile& profile_;
  const Hold& hold_;
  std::minstd_rand& random_;
  Time now_;
  Preference prefer_;
  std::optional<std::pair<std::string, std::string>> confined_;
  std::set<int64_t> leaving_;
  ExpectedDaemons daemons_{cluster_, now_};
};

}  // namespace berth::scheduler

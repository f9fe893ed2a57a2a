#include "scheduler/reservations/planner.h"

#include <algorithm>
#include <ranges>

#include "api/autoscaling.h"
#include "api/gang.h"
#include "scheduler/offers/gang_sites.h"
#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/peers.h"

namespace berth::scheduler {
namespace {

// Each costs a whole plan.
constexpr size_t kMostDomainsTried = 16;

int64_t TimesThatFit(const Ledger& ledger, NodeIndex node, const Amounts& wanted) {
  int64_t times = api::Reservation::kMaxCount;
  for (const auto [id, amount] : wanted) {
    if (resource::IsAllocatable(id)) times = std::min(times, ledger.Free(id, node) / amount);
  }
  return times;
}

bool LivesAsLongAsItsNode(const api::Pod& pod) {
  return IsADaemon(pod) || (pod.meta.controller && pod.meta.controller->kind == "Node");
}

}  // namespace

bool MayDisplace(const Hold& hold, const Hold& other, const Hold::Slot& slot) {
  // Among groups that gather, the rank of the whole decides. Two orders would go round in circles.
  if (hold.spec().group && other.spec().group && slot.gathering) return false;
  return hold.terms.may_preempt && other.terms.priority < hold.terms.priority &&
         !other.terms.NeverYields() && !AreInOneGroup(hold, other) && other.HasRoom(slot) &&
         !other.IsSpent(slot) && other.IsIdle(slot) && !other.HasASuccessorBooked(slot.node);
}

std::optional<std::string> DomainOfSlots(const Cluster& cluster, const Hold& hold) {
  for (const Hold::Slot& slot : hold.slots() | std::views::values) {
    const std::optional<NodeIndex> node = cluster.nodes().Find(slot.node);
    const bool leaves_its_domain =
        hold.spec().pack_by == api::kHostnameLabel && hold.departing.contains(slot.id);
    if (!node || leaves_its_domain) continue;
    const api::StringMap& labels = cluster.nodes().At(*node)->meta.labels;
    if (const std::string* domain = api::Find(labels, hold.spec().pack_by)) return *domain;
  }
  return std::nullopt;
}

std::map<std::string, int64_t> RoomByDomain(Cluster& cluster, const Profile& profile,
                                            const Hold& hold, const std::string& key) {
  Probe probe(cluster, profile, hold.spec().size, AwaitingNodes(cluster, PlacementOf(hold)),
              kBelowAllPods);
  const Probe::Survey survey = probe.Look();
  const auto domain_of = [&](NodeIndex node) {
    return std::string(api::Get(cluster.nodes().At(node)->meta.labels, key));
  };
  std::map<std::string, int64_t> room;
  for (const NodeIndex node : survey.crowded) room.emplace(domain_of(node), 0);
  for (const NodeIndex node : survey.open) {
    room[domain_of(node)] += TimesThatFit(cluster.ledger, node, probe.amounts());
  }
  return room;
}

std::vector<std::string> BestDomains(const std::map<std::string, int64_t>& room, int64_t count) {
  const auto names = room | std::views::keys;
  std::vector<std::string> domains(names.begin(), names.end());
  std::ranges::stable_sort(domains, {}, [&](const std::string& it) {
    return std::pair(room.at(it) < count, std::abs(room.at(it) - count));
  });
  domains.resize(std::min(domains.size(), kMostDomainsTried));
  return domains;
}

Plan Planner::Find(int64_t count, Means means, std::set<int64_t> leaving) {
  if (!hold_.MayPlace()) return {};
  leaving_ = std::move(leaving);
  api::Placement anywhere = PlacementOf(hold_);
  if (confined_)
    anywhere.Require(api::Requirement{.key = confined_->first, .values = {confined_->second}});
  const bool is_like_a_gang = hold_.likeness() != nullptr && KeepsToItsGang(hold_.likeness()->pod);
  return anywhere.may_offload && is_like_a_gang ? FindAtOneSite(anywhere, count, means)
                                                : FindPacked(anywhere, count, means);
}

// A gang could use only the slots of one site.
Plan Planner::FindAtOneSite(const api::Placement& anywhere, int64_t count, Means means) {
  const auto plan_at = [&](const std::string& site, Means how) {
    api::Placement placement = anywhere;
    placement.node_name = site.empty() ? anywhere.node_name : site;
    if (site.empty()) KeepOffVirtualNodes(placement);
    return FindPacked(placement, count, how);
  };
  for (const auto& [id, slot] : hold_.slots()) {
    if (!leaving_.contains(id)) return plan_at(SiteOf(slot.node), means);
  }
  std::vector<std::string> sites = {""};
  if (anywhere.node_name.empty())
    std::ranges::copy(PeersByCost(cluster_, hold_), std::back_inserter(sites));
  for (const std::string& site : sites) {
    Plan plan = plan_at(site, std::min(means, Means::kFreeRoomAfresh));
    if (std::ssize(plan.sites) == count) return plan;
  }
  // A part of it at home would keep the rest from a peer that has room later.
  Plan at_home = plan_at("", means);
  if (std::ssize(at_home.sites) == count) return at_home;
  return {.rejections =
              "its gang needs all of them at home or at one peer. At home, " + at_home.rejections};
}

Plan Planner::FindPacked(const api::Placement& anywhere, int64_t count, Means means) {
  std::optional<Plan> best;
  const auto merit = [](const Plan& plan) {
    return std::pair(plan.sites.size(), plan.in_free_room);
  };
  for (const std::string& domain : DomainsToPackInto(count, means)) {
    api::Placement placement = anywhere;
    placement.Require(api::Requirement{.key = hold_.spec().pack_by, .values = {domain}});
    Plan plan = FindWithin(std::move(placement), count, means);
    if (!best || merit(plan) > merit(*best)) best = std::move(plan);
    if (best->in_free_room == count) break;
  }
  return best ? *best : FindWithin(anywhere, count, means);
}

// The one that it has slots in, if it has any.
std::vector<std::string> Planner::DomainsToPackInto(int64_t count, Means means) {
  const std::string& key = hold_.spec().pack_by;
  if (key.empty() || (confined_ && confined_->first == key)) return {};
  if (const auto own = DomainOfSlots(cluster_, hold_); own && means != Means::kFreeRoomAfresh)
    return {*own};
  return BestDomains(RoomByDomain(cluster_, profile_, hold_, key), count);
}

Plan Planner::FindWithin(api::Placement placement, int64_t count, Means means) {
  Draft draft(cluster_.ledger);
  draft.placement = std::move(placement);
  draft.lacking = count;
  for (const Hold::Slot& slot : hold_.slots() | std::views::values) {
    const std::optional<NodeIndex> node = cluster_.nodes().Find(slot.node);
    if (!node || slot.gathering || leaving_.contains(slot.id)) continue;
    ++draft.slots_by_domain[DomainOf(*node, hold_.spec().spread_by)];
  }
  if (hold_.spec().like)
    draft.rehearsal.emplace(cluster_, profile_, hold_, leaving_).SeatLesserRivals();

  TakeOpenNodes(draft, draft.placement, {});
  draft.plan.in_free_room = std::ssize(draft.plan.sites);
  if (means < Means::kComingRoom || draft.lacking == 0) return draft.plan;
  if (draft.placement.may_offload) KeepOffVirtualNodes(draft.placement);  // A peer has room or not.

  const bool preempts = hold_.terms.may_preempt && means >= Means::kAssuredRoom;
  if (preempts) {
    Displace(draft);
    if (hold_.next_eviction <= now_) Evict(draft);
  }
  // Other schedulers hear of a node's opening as soon as we do, so its room is marked before.
  const Plan::Site waiting{.gathering = true, .displaces = preempts};
  TakeOpenNodes(draft, AwaitingNodes(cluster_, draft.placement), waiting);
  if (means == Means::kAll && hold_.spec().lead_time) GatherOnClosest(draft, waiting);
  return draft.plan;
}

Probe Planner::ProbeFor(Draft& draft, const api::Placement& placement, int64_t priority) {
  return {cluster_,  profile_, hold_.spec().size,
          placement, priority, draft.rehearsal ? &draft.rehearsal->FirstWithoutASlot() : nullptr};
}

void Planner::TakeOpenNodes(Draft& draft, const api::Placement& placement, Plan::Site how) {
  int64_t priority = how.displaces ? hold_.terms.priority : kBelowAllPods;
  if (hold_.terms.is_booked) priority = kAboveShields;  // A promise goes before pods that wait.
  while (draft.lacking > 0) {
    Probe probe = ProbeFor(draft, placement, priority);
    Probe::Survey survey = probe.Look();
    if (placement.may_offload && !survey.open.empty())
      KeepNearest(draft, placement, priority, survey);
    if (survey.open.empty()) {
      if (draft.plan.rejections.empty()) draft.plan.rejections = std::move(survey.rejections);
      return;
    }
    KeepEmptiestDomains(draft, survey.open);
    if (prefer_) prefer_(survey.open, draft.plan);
    const NodeIndex best = probe.Best(survey.open, random_);
    // Only the nodes that are chosen are asked about, and then the choice is made again.
    if (!daemons_.SupposeOn(best, draft.what_if)) Add(draft, best, probe.amounts(), how);
  }
}

void Planner::KeepNearest(Draft& draft, api::Placement placement, int64_t priority,
                          Probe::Survey& survey) {
  const auto nodes = draft.plan.sites | std::views::transform(&Plan::Site::node);
  const std::string why =
      KeepNearestSites(cluster_, hold_, {nodes.begin(), nodes.end()}, survey.open);
  if (!survey.open.empty()) return;
  KeepOffVirtualNodes(placement);
  survey.rejections = ProbeFor(draft, placement, priority).Look().rejections + why;
}

// The lesser slots stay out of the ledger for the rest of the draft, so every later site displaces.
void Planner::Displace(Draft& draft) {
  for (const HoldsByUid& holds : AllHolds(cluster_) | std::views::values) {
    for (const Hold& other : holds | std::views::values) {
      for (const Hold::Slot& slot : other.slots() | std::views::values) {
        if (MayDisplace(hold_, other, slot)) draft.what_if.Release(other.KeyOf(slot));
      }
    }
  }
  TakeOpenNodes(draft, draft.placement, {.displaces = true});
}

void Planner::Evict(Draft& draft) {
  while (draft.lacking > 0) {
    Probe probe = ProbeFor(draft, draft.placement, hold_.terms.priority);
    std::optional<Preempt> preemption = probe.FindVictims(hold_, now_, random_);
    if (!preemption) return;
    for (const Preempt::Victim& victim : preemption->victims) {
      draft.what_if.Remove(*cluster_.ledger.FindPod(victim.pod->meta.uid));
    }
    const Plan::Site how{.gathering = true, .displaces = true};
    Add(draft, *cluster_.nodes().Find(preemption->node), probe.amounts(), how);
    draft.plan.preemptions.push_back(std::move(*preemption));
    TakeOpenNodes(draft, draft.placement, how);  // A large victim leaves room for several.
  }
}

void Planner::GatherOnClosest(Draft& draft, const Plan::Site& how) {
  const Amounts amounts = cluster_.ledger.Measure(PodOfSize(hold_.spec().size));
  std::vector<bool> is_judged(cluster_.nodes().rows());
  std::vector<std::optional<Prospect>> prospects(is_judged.size());  // Nothing for a hopeless node.
  const auto is_hopeless = [&](NodeIndex node) {
    if (is_judged[node]) return !prospects[node];
    is_judged[node] = true;
    const bool has_hope = CouldEverFit(node, amounts) && !DoesAnotherGroupGatherOn(node) &&
                          !IsBeingClearedForAnother(cluster_, cluster_.nodes().Name(node), hold_);
    prospects[node] = has_hope ? std::optional(ProspectOn(node)) : std::nullopt;
    return !has_hope;
  };
  while (draft.lacking > 0) {
    std::vector<NodeIndex> nodes = NodesToGatherOn(draft);
    std::erase_if(nodes, is_hopeless);
    if (nodes.empty()) return;
    KeepEmptiestDomains(draft, nodes);
    const NodeIndex closest = std::ranges::min(nodes, {}, [&](NodeIndex node) {
      // By name among equals, so that trying again or restarting moves nothing.
      return std::pair(*prospects[node], std::string_view(cluster_.nodes().Name(node)));
    });
    if (!daemons_.SupposeOn(closest, draft.what_if)) Add(draft, closest, amounts, how);
    is_judged[closest] = false;
  }
}

// Those where only room is lacking. A pod that has the port, say, might never leave.
std::vector<NodeIndex> Planner::NodesToGatherOn(Draft& draft) {
  std::vector<NodeIndex> crowded = ProbeFor(draft, draft.placement, kBelowAllPods).Look().crowded;
  if (!draft.rehearsal) return crowded;
  Probe without_size(cluster_, profile_, {}, draft.placement, kBelowAllPods,
                     &draft.rehearsal->FirstWithoutASlot());
  without_size.NeedNoPodPlace();
  return without_size.Look(crowded).open;
}

Prospect Planner::ProspectOn(NodeIndex node, const Room* own) const {
  const api::Reservation::Spec& spec = hold_.spec();
  const Time horizon =
      std::max(spec.start_at.value_or(Time()), now_ + spec.lead_time.value_or(Duration()));
  return Prospect::On(cluster_, node, cluster_.ledger.Measure(PodOfSize(spec.size)), horizon, own);
}

// Two groups on one node could each keep a part of what the other waits for.
bool Planner::DoesAnotherGroupGatherOn(NodeIndex node) const {
  return hold_.spec().group &&
         std::ranges::any_of(cluster_.ledger.SlotsOn(node), [&](const SlotKey* it) {
           if (cluster_.ledger.FindRoom(*it)->goal.empty()) return false;
           const Hold& other = *FindHold(cluster_, it->ns, it->holder_uid);
           return other.spec().group && !AreInOneGroup(other, hold_);
         });
}

bool Planner::CouldEverFit(NodeIndex node, const Amounts& amounts) const {
  const Ledger& ledger = cluster_.ledger;
  Amounts lasting = amounts;
  const bool is_for_a_gang = hold_.meta().labels.contains(api::kGathersForKey);
  for (const Resident* resident : ledger.PodsOn(node)) {
    // A gang's running pods wait for the very pods that the slots are for.
    const api::Pod& pod = *resident->pod;
    const bool is_in_held_room = resident->slot && !ledger.FindRoom(*resident->slot)->held.empty();
    const bool is_a_mate = is_for_a_gang && !pod.meta.deleted && !is_in_held_room &&
                           hold_.IsOwner(ControllerChain(pod.meta, cluster_.catalog));
    if (is_a_mate || LivesAsLongAsItsNode(pod)) lasting.Add(resident->amounts);
  }
  if (!hold_.ends_at()) lasting.Add(CalendarOf(cluster_).GapOn(node).whole);
  for (const SlotKey* slot : ledger.SlotsOn(node)) {
    const Room& room = *ledger.FindRoom(*slot);
    lasting.Add(room.goal.empty() ? room.held : room.goal);
  }
  return std::ranges::all_of(lasting, [&](Amounts::Entry it) {
    return !resource::IsAllocatable(it.id) || it.amount <= ledger.Allocatable(it.id)[node];
  });
}

void Planner::KeepEmptiestDomains(const Draft& draft, std::vector<NodeIndex>& nodes) const {
  if (hold_.spec().spread_by.empty()) return;
  const auto slots_beside = [&](NodeIndex node) {
    const int64_t* slots = api::Find(draft.slots_by_domain, DomainOf(node, hold_.spec().spread_by));
    return slots != nullptr ? *slots : 0;
  };
  const int64_t fewest = std::ranges::min(nodes | std::views::transform(slots_beside));
  std::erase_if(nodes, [&](NodeIndex node) { return slots_beside(node) > fewest; });
}

void Planner::Add(Draft& draft, NodeIndex node, const Amounts& amounts, Plan::Site how) {
  how.node = cluster_.nodes().Name(node);
  const int64_t unused_id = -draft.lacking--;
  const SlotKey slot{hold_.meta().uid, unused_id, hold_.meta().ns, how.node};
  draft.what_if.Hold(slot, amounts);
  if (draft.rehearsal) draft.rehearsal->SeatIt(slot);
  ++draft.slots_by_domain[DomainOf(node, hold_.spec().spread_by)];
  draft.plan.sites.push_back(std::move(how));
}

std::string_view Planner::DomainOf(NodeIndex node, const std::string& key) const {
  return api::Get(cluster_.nodes().At(node)->meta.labels, key);
}

}  // namespace berth::scheduler

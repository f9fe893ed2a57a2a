#include "scheduler/reservations/shields/demand.h"

#include <algorithm>
#include <ranges>

#include "api/autoscaling.h"
#include "api/codec/shield_pod.h"
#include "api/device_resource.h"
#include "api/offer_terms.h"
#include "api/offloading.h"
#include "scheduler/reservations/planner.h"
#include "scheduler/reservations/shields/pack_domain.h"

namespace berth::scheduler {
namespace {

using Wants = api::ShieldPod::Wants;

// Cluster Autoscaler buys nothing for a pod below this, so nor may a shield in its place.
constexpr int64_t kLowestPriorityToBuyFor = -10;

bool SelectsItsLike(const api::AffinityTerm& term, const api::Pod& pod) {
  const bool may_see_it =
      term.namespace_selector || std::ranges::count(term.namespaces, pod.meta.ns) != 0;
  return may_see_it && term.selector && term.selector->Matches(pod.meta.labels);
}

// Slots are invisible, so where the pods avoid each other, the shields of `group` do. Pod Security
// allows a shield no host port, and avoiding the pods that have it comes to the same.
std::vector<api::AffinityTerm> AffinityLike(const api::Pod& pod, const std::string& group) {
  std::vector<api::AffinityTerm> own = pod.spec->affinity;
  if (!pod.spec->ports.empty() && !pod.meta.labels.empty()) {
    own.push_back({.anti = true,
                   .topology_key = std::string(api::kHostnameLabel),
                   .selector = api::LabelSelector::Exactly(pod.meta.labels),
                   .namespaces = {pod.meta.ns}});
  }
  const api::StringMap group_label = {
      {std::string(api::ShieldPod::kGroupLabel), api::ShieldGroupOf(group)}};
  std::vector<api::AffinityTerm> terms;
  for (const api::AffinityTerm& term : own | std::views::filter(&api::AffinityTerm::IsRequired)) {
    const bool is_to_its_like = SelectsItsLike(term, pod);
    // The first of pods that seek each other may go anywhere, but a shield would find none.
    if (term.anti || !is_to_its_like) terms.push_back(term);
    if (!term.anti || !is_to_its_like) continue;
    terms.push_back({.anti = true,
                     .topology_key = term.topology_key,
                     .selector = api::LabelSelector::Exactly(group_label)});
  }
  return terms;
}

void Name(Demand& demand, const api::ObjectMeta& asker) {
  demand.first.role = api::ShieldPod::Role::kPending;
  demand.first.meta.name = asker.name;
  demand.identity = fmt::format("{} {} {}", asker.uid, demand.first.size.ToString(),
                                codec::Fingerprint(demand.wants));
}

void AskLikeItsPods(Cluster& cluster, const Profile& profile, const Hold& hold, DemandOfHold& it) {
  Demand& demand = it.demand;
  const Likeness& like = *hold.likeness();
  demand.wants.affinity = AffinityLike(like.pod, demand.first.reservation);
  KeepToVolumesOf(like.pod, cluster.catalog, demand.wants.placement);
  if (!like.first_ordinal || like.claims.empty()) return;
  // Each pod of a StatefulSet may find its volumes in another zone.
  Rehearsal rehearsal(cluster, profile, hold);
  if (KeepToVolumesOf(rehearsal.FirstWithoutASlot(), cluster.catalog, demand.wants.placement))
    demand.count = it.most_seats = 1;
}

// Karpenter ignores a pod that names the hostname, and a new node will have its own anyway.
void AskForOneNode(const Hold& hold, int64_t slots, Demand& demand) {
  const api::Resources each = demand.first.size;
  for (int64_t i = 1; i < slots; ++i) demand.first.size += each;
  demand.count = hold.IsWhollyIdle() ? 1 : 0;
}

bool SeemsToFit(Cluster& cluster, const Profile& profile, const Hold& hold, const Demand& demand) {
  const api::Pod pending{.spec = api::Pod::Spec{.placement = demand.wants.placement,
                                                .affinity = demand.wants.affinity}};
  const std::vector<NodeIndex> open =
      Probe(cluster, profile, demand.first.size, demand.wants.placement, kBelowAllPods, &pending)
          .Look()
          .open;
  const bool avoids_its_own = std::ranges::any_of(demand.wants.affinity, [](const auto& it) {
    return it.namespaces.empty() && !it.namespace_selector;
  });
  return std::ranges::any_of(open, [&](NodeIndex node) {
    return !avoids_its_own ||
           std::ranges::none_of(cluster.ledger.SlotsOn(node), [&](const SlotKey* it) {
             return it->holder_uid == hold.meta().uid;
           });
  });
}

bool FitsAVirtualNode(Cluster& cluster, const Profile& profile, const api::Pod& pod) {
  const Amounts amounts = cluster.ledger.Measure(*pod.spec);
  Cycle cycle(cluster, profile, pod, amounts);
  if (cycle.PreFilter()) return false;
  const std::vector<uint32_t> terms = cluster.nodes().Label(api::kTermsLabel).ids;
  for (NodeIndex node = 0; node < terms.size(); ++node) {
    if (terms[node] != 0 && cycle.Fits(node)) return true;
  }
  return false;
}

}  // namespace

DemandOfHold DemandOfHold::For(Cluster& cluster, const Hold& hold, Time now) {
  const api::Reservation::Spec& spec = hold.spec();
  const Profile& profile = ProfileFor(hold, BuiltInProfileOf(cluster));
  DemandOfHold it{
      {.first = {.reservation = hold.meta().Key(), .size = api::WithoutBandwidth(spec.size)},
       .wants = {spec.placement},
       .why = hold.remarks.problem ? hold.remarks.problem->message : "",
       .count = hold.remarks.fit_nowhere}};
  Demand& demand = it.demand;
  // A pending shield has no claim, so a node that was bought for it might have no devices.
  if (demand.count == 0 || demand.first.size.empty() || !api::DevicesAmong(spec.size).empty())
    return {.most_seats = demand.count == 0 ? api::Reservation::kMaxCount : 0};

  // spreadBy is only a wish, and the label is all that a node needs for it.
  api::Placement& placement = demand.wants.placement;
  if (spec.spread_by != api::kHostnameLabel && spec.pack_by != api::kHostnameLabel)
    placement = PlacementOf(hold);
  KeepOffVirtualNodes(placement);
  if (hold.likeness() != nullptr) AskLikeItsPods(cluster, profile, hold, it);

  const int64_t all_slots = hold.remarks.headroom.to_ask_for + std::ssize(hold.slots());
  if (spec.pack_by == api::kHostnameLabel) {
    AskForOneNode(hold, all_slots, demand);
  } else if (!spec.pack_by.empty()) {
    PackDomain domain = PackDomain::Choose(cluster, profile, hold, now);
    if (domain.value != DomainOfSlots(cluster, hold))
      demand.count = domain.value == PackDomain::kUnknown ? 1 : all_slots;
    placement.Require(std::move(domain.requirement));
    demand.first.domain = std::move(domain.value);
    it.until = domain.until;
  } else if (spec.like) {
    it.is_misleading = SeemsToFit(cluster, profile, hold, demand);
  }
  Name(demand, hold.meta());
  return it;
}

std::optional<Demand> DemandOfPod(Cluster& cluster, const api::Pod& pod) {
  const ProfilePtr* profile =
      api::Find(cluster.State<ReservationState>().profiles, pod.spec->scheduler_name);
  if (profile == nullptr || !pod.spec->resource_claims.empty() ||
      pod.spec->priority < kLowestPriorityToBuyFor)
    return std::nullopt;
  Profile as_autoscalers_judge = **profile;
  std::erase_if(as_autoscalers_judge.At(Point::kFilter),
                [](const auto& it) { return it.name == "Offers"; });
  if (!FitsAVirtualNode(cluster, as_autoscalers_judge, pod) ||
      FitsAVirtualNode(cluster, **profile, pod))
    return std::nullopt;

  Demand demand{.first = {.pod = pod.meta.Key(), .size = pod.spec->requests},
                .wants = {pod.spec->placement, AffinityLike(pod, pod.meta.Key())},
                .why = fmt::format("pod {} fits no node", pod.meta.Key()),
                .count = 1};
  KeepOffVirtualNodes(demand.wants.placement);
  KeepToVolumesOf(pod, cluster.catalog, demand.wants.placement);
  Name(demand, pod.meta);
  return demand;
}

}  // namespace berth::scheduler

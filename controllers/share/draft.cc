#include "controllers/share/draft.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "api/offloading.h"
#include "api/peer_hold.h"
#include "api/shield_pod.h"
#include "controllers/share/rooms.h"

namespace berth::share {
namespace {

using api::CapacityShare;
using api::Resources;

constexpr size_t kMostOfferedImages = 50;

bool IsVirtual(const Node& node) {
  return api::Get(node.meta.labels, api::kNodeTypeLabel) == api::kVirtualNodeType ||
         api::Get(node.meta.labels, "type") == "virtual-kubelet";
}

bool TakesTwins(const Node& node, const CapacityShare::Spec& spec) {
  const api::Condition* ready = api::FindCondition(node.status.conditions, "Ready");
  const auto repels = [&](const Node::Taint& taint) {
    return taint.effect != "PreferNoSchedule" &&
           std::ranges::count(spec.tolerated_taints, taint.key) == 0;
  };
  return !IsVirtual(node) && ready != nullptr && ready->IsTrue() && !node.spec.unschedulable &&
         std::ranges::none_of(node.spec.taints, repels) &&
         api::LabelSelector::Exactly(spec.node_selector).Matches(node.meta.labels);
}

bool IsAShieldIn(const api::Pod& pod, const std::string& ns) {
  return pod.spec->priority == api::ShieldPod::kPriority &&
         api::Get(pod.meta.annotations, api::ShieldPod::kReservationKey).starts_with(ns + "/");
}

// Amounts are rounded down, so never to a fraction of a device.
Resources PartOf(const Resources& spare, const CapacityShare::Spec& spec) {
  const int64_t percentage =
      spec.percentage.value_or(spec.resources.empty() ? CapacityShare::kDefaultPercentage : 0);
  const Resources fixed(spec.resources);
  Resources part;
  for (const auto& [name, amount] : spare) {
    part.Set(name, spec.resources.contains(name) ? std::min(amount, fixed[name])
                                                 : amount * percentage / 100);
  }
  return part;
}

void OfferWhatIsFree(const CapacityShare::Spec& spec, const Inventory& inventory, Draft& draft) {
  struct Use {
    Resources by_twins;
    Resources by_others;
  };
  std::map<std::string_view, Use> uses;
  Resources held;
  for (const api::Pod* pod : inventory.pods) {
    const bool is_a_twin = pod->meta.ns == spec.ns;
    const bool is_in_held_room =
        is_a_twin ? pod->meta.labels.contains(api::kPeerHoldLabel) : IsAShieldIn(*pod, spec.ns);
    if (is_in_held_room) held += pod->spec->requests;
    Use& use = uses[pod->node_name];
    Resources& sum = is_a_twin || is_in_held_room ? use.by_twins : use.by_others;
    sum += pod->spec->requests;
    sum.Set(api::kPods, sum[api::kPods] + 1);
  }
  Resources spare;
  api::Rooms rooms;
  for (const Node* node : inventory.nodes) {
    if (!TakesTwins(*node, spec)) continue;
    const Use& use = uses[node->meta.name];
    const Resources left = Resources(node->status.allocatable).Without(use.by_others);
    spare += left;
    if (Resources room = left.Without(use.by_twins); room[api::kPods] > 0) {
      rooms.push_back({std::move(room), 1, api::Platform::Of(node->meta.labels)});
    }
  }
  // The owners of a hold must fit the virtual node, however little else is free.
  draft.spec.capacity = Max(PartOf(spare, spec), held).ToList();
  // An offer that is silent on pods has the usual number.
  if (spec.percentage || spec.resources.empty() || spec.resources.contains(api::kPods)) {
    draft.spec.capacity.try_emplace(std::string(api::kPods));
  }
  draft.spec.terms.rooms = Summarize(rooms);
}

bool OwnsTwins(const api::Reservation::Owner& owner) {
  const auto* selector = std::get_if<api::LabelSelector>(&owner);
  return selector != nullptr && selector->Matches({{std::string(api::kTwinLabel), "true"}});
}

std::optional<std::string> WhyNotOfferable(const CapacityShare& share, const Inventory& inventory) {
  const api::Reservation* reservation = inventory.reservation;
  if (reservation == nullptr || reservation->meta.deleted) return "does not exist";
  if (reservation->spec.reuse != api::Reservation::Reuse::kPool) return "must have reuse: Pool";
  if (std::ranges::none_of(reservation->spec.owners, OwnsTwins)) {
    return fmt::format("must have an owner that selects the label {}=true", api::kTwinLabel);
  }
  for (const CapacityShare* other : inventory.shares) {
    if (other->spec.ns == share.spec.ns && other->spec.reservation == share.spec.reservation &&
        std::tie(other->meta.created, other->meta.name) <
            std::tie(share.meta.created, share.meta.name)) {
      return "is already offered by CapacityShare " + other->meta.name;
    }
  }
  if (api::IsFinal(reservation->status.phase)) return "has ended";
  if (std::ranges::all_of(reservation->status.slots, &api::Reservation::Slot::gathering)) {
    return "holds nothing";
  }
  return std::nullopt;
}

void OfferWhatIsHeld(const CapacityShare& share, const Inventory& inventory, Draft& draft) {
  draft.spec.placement.reserved = true;
  draft.spec.terms.rooms.emplace();
  if (const auto why = WhyNotOfferable(share, inventory)) {
    draft.obstacle = {
        "Ready", "False", "ReservationUnusable",
        fmt::format("Reservation {}/{} {}", share.spec.ns, share.spec.reservation, *why)};
    draft.spec.capacity.try_emplace(std::string(api::kPods));
    return;
  }
  const api::Reservation::Status& status = inventory.reservation->status;
  Resources held;
  std::map<std::string_view, api::Platform> platforms;
  for (const Node* node : inventory.nodes)
    platforms[node->meta.name] = api::Platform::Of(node->meta.labels);
  api::Rooms rooms;
  for (size_t i = 0; i < status.slots.size(); ++i) {
    if (status.slots[i].gathering || status.slots[i].unsuitable_since) continue;
    Resources size = api::WithoutBandwidth(status.slots[i].size);
    size.Set(api::kPods, 0);
    held += size;
    rooms.push_back({i < status.usage.size() ? size.Without(status.usage[i].claimed) : size, 1,
                     platforms[status.slots[i].node]});
  }
  draft.spec.capacity = held.ToList();
  draft.spec.terms.rooms = Summarize(rooms);
}

// A pod that names none is probably built for the usual one, so that is chosen if any node has it.
api::Platform UsualAmong(const std::map<api::Platform, int64_t>& counts) {
  if (counts.empty()) return {};
  return std::ranges::max_element(counts, {},
                                  [](const auto& it) {
                                    return std::tuple(it.first.os == "linux",
                                                      it.first.arch == "amd64", it.second);
                                  })
      ->first;
}
void DescribeNodes(const CapacityShare::Spec& spec, const Inventory& inventory, Draft& draft) {
  std::map<std::string, const api::Image*> images;  // By first name.
  std::map<api::Platform, int64_t> platforms;
  for (const Node* node : inventory.nodes) {
    if (IsVirtual(*node)) draft.spec.neighbors[node->meta.name] = node->status.allocatable;
    if (!TakesTwins(*node, spec)) continue;
    for (const api::Image& image : node->status.images) {
      if (!image.names.empty()) images.emplace(image.names[0], &image);
    }
    ++platforms[api::Platform::Of(node->meta.labels)];
  }
  draft.spec.labels.merge(UsualAmong(platforms).ToLabels());
  std::vector<api::Image>& offered = draft.spec.images;
  for (const api::Image* image : images | std::views::values) offered.push_back(*image);
  std::ranges::stable_sort(offered, std::greater(), &api::Image::size_bytes);
  offered.resize(std::min(offered.size(), kMostOfferedImages));
}

// Pods past the quota would be sent, and then refused.
void KeepWithinQuotas(const CapacityShare::Spec& spec, const Inventory& inventory, Draft& draft) {
  for (const api::ResourceQuota* quota : inventory.quotas) {
    if (quota->meta.ns != spec.ns || !quota->Counts({.priority_class = spec.priority_class}))
      continue;
    for (const api::ResourceQuota::Entry& it : quota->entries) {
      api::Quantity* offered = api::Find(draft.spec.capacity, it.resource);
      const api::Quantity most = it.resource == api::kCpu ? api::Quantity::FromMillis(it.hard)
                                                          : api::Quantity::FromUnits(it.hard);
      if (offered != nullptr && !it.of_limits) *offered = std::min(*offered, most);
    }
  }
}

void DescribeNamespace(const api::ObjectMeta& ns, Draft& draft) {
  draft.spec.terms.security =
      api::PodSecurityNamed(api::Get(ns.labels, api::kEnforcedSecurityLabel));
  draft.spec.placement.ns = ns.name;
  draft.spec.placement.ns_uid = ns.uid;
}

}  // namespace

Draft DraftOffer(const CapacityShare& share, const Inventory& inventory) {
  const CapacityShare::Spec& spec = share.spec;
  Draft draft{.spec = {.cluster_id = spec.cluster_id,
                       .kubeconfig = {.name = spec.cluster_id},
                       .terms = {.prices = spec.prices,
                                 .limits = spec.limits,
                                 .takes_holds = share.TakesHolds()},
                       .placement = {.node_selector = spec.node_selector,
                                     .tolerated_taints = spec.tolerated_taints,
                                     .priority_class = spec.priority_class},
                       .labels = spec.labels}};
  if (spec.reservation.empty()) {
    OfferWhatIsFree(spec, inventory, draft);
  } else {
    OfferWhatIsHeld(share, inventory, draft);
  }
  KeepWithinQuotas(spec, inventory, draft);
  DescribeNodes(spec, inventory, draft);
  if (inventory.ns != nullptr) DescribeNamespace(*inventory.ns, draft);
  return draft;
}

}  // namespace berth::share

#include "controllers/share/draft.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "api/offloading.h"

namespace berth::share {
namespace {

using api::CapacityShare;
using api::Resources;

constexpr size_t kMostRooms = 32;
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

// Only a room that no other contains says anything. Beyond kMostRooms, the largest in each
// resource in turn are kept, which errs on the side of not sending a pod.
api::Rooms Largest(api::Rooms rooms) {
  Resources all;
  for (Resources& room : rooms) {
    room.Set(api::kPods, 0);
    all = Max(std::move(all), room);
  }
  std::erase_if(rooms, [](const Resources& room) { return room.empty(); });
  api::Rooms kept;
  while (!rooms.empty() && kept.size() < kMostRooms) {
    const std::string& resource =
        (all.begin() + std::ssize(kept) % (all.end() - all.begin()))->first;
    kept.push_back(*std::ranges::max_element(rooms, [&](const Resources& a, const Resources& b) {
      if (a[resource] != b[resource]) return a[resource] < b[resource];
      const auto differs =
          std::ranges::find_if(all, [&](const auto& it) { return a[it.first] != b[it.first]; });
      return differs != all.end() && a[differs->first] < b[differs->first];
    }));
    std::erase_if(rooms, [&](const Resources& room) { return kept.back().Contains(room); });
  }
  return kept;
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
  for (const api::Pod* pod : inventory.pods) {
    Use& use = uses[pod->node_name()];
    Resources& sum = pod->meta.ns == spec.ns ? use.by_twins : use.by_others;
    sum += pod->spec.requests;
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
      rooms.push_back(std::move(room));
    }
  }
  draft.spec.capacity = PartOf(spare, spec).ToList();
  // An offer that is silent on pods has the usual number.
  if (spec.percentage || spec.resources.empty() || spec.resources.contains(api::kPods)) {
    draft.spec.capacity.try_emplace(std::string(api::kPods));
  }
  draft.spec.terms.rooms = Largest(std::move(rooms));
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
  api::Rooms rooms;
  for (size_t i = 0; i < status.slots.size(); ++i) {
    if (status.slots[i].gathering || status.slots[i].unsuitable_since) continue;
    Resources size = api::WithoutBandwidth(status.slots[i].size);
    size.Set(api::kPods, 0);
    held += size;
    rooms.push_back(i < status.usage.size() ? size.Without(status.usage[i].claimed) : size);
  }
  draft.spec.capacity = held.ToList();
  draft.spec.terms.rooms = Largest(std::move(rooms));
}

// Pods are built for an architecture, so the offer says what its nodes agree on.
void DescribeNodes(const CapacityShare::Spec& spec, const Inventory& inventory, Draft& draft) {
  std::map<std::string, const api::Image*> images;  // By first name.
  std::map<std::string, std::optional<std::string_view>> platform;
  for (const Node* node : inventory.nodes) {
    if (IsVirtual(*node)) draft.spec.neighbors[node->meta.name] = node->status.allocatable;
    if (!TakesTwins(*node, spec)) continue;
    for (const api::Image& image : node->status.images) {
      if (!image.names.empty()) images.emplace(image.names[0], &image);
    }
    for (const char* key : {"kubernetes.io/arch", "kubernetes.io/os"}) {
      const std::string_view value = api::Get(node->meta.labels, key);
      auto& agreed = platform.emplace(key, value).first->second;
      if (agreed != value) agreed.reset();
    }
  }
  for (const auto& [key, value] : platform) {
    if (value && !value->empty()) draft.spec.labels.emplace(key, *value);
  }
  std::vector<api::Image>& offered = draft.spec.images;
  for (const api::Image* image : images | std::views::values) offered.push_back(*image);
  std::ranges::stable_sort(offered, std::greater(), &api::Image::size_bytes);
  offered.resize(std::min(offered.size(), kMostOfferedImages));
}

}  // namespace

Draft DraftOffer(const CapacityShare& share, const Inventory& inventory) {
  const CapacityShare::Spec& spec = share.spec;
  Draft draft{.spec = {.cluster_id = spec.cluster_id,
                       .kubeconfig = {.name = spec.cluster_id},
                       .terms = {.prices = spec.prices, .limits = spec.limits},
                       .placement = {spec.node_selector, spec.tolerated_taints},
                       .labels = spec.labels}};
  if (spec.reservation.empty()) {
    OfferWhatIsFree(spec, inventory, draft);
  } else {
    OfferWhatIsHeld(share, inventory, draft);
  }
  DescribeNodes(spec, inventory, draft);
  return draft;
}

}  // namespace berth::share

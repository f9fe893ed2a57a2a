#include "controllers/offer/virtual_node.h"

#include <algorithm>

#include "api/offloading.h"
#include "api/time.h"
#include "base/text.h"
#include "controllers/offer/labels.h"

namespace berth::offer {
namespace {

constexpr int64_t kDefaultPodCapacity = 110;

// A kubelet's limits, which keep the Node small for everyone who watches it.
constexpr size_t kMostImages = 50;
constexpr size_t kMostNamesPerImage = 5;

// The Node remembers which labels came from the offer. Any other is someone else's.
void SetOfferedLabels(api::ObjectMeta& meta, api::StringMap offered) {
  offered.try_emplace("kubernetes.io/os", "linux");
  offered.try_emplace("kubernetes.io/arch", "amd64");

  std::string& own_keys = meta.annotations[std::string(kOwnLabelsKey)];
  for (const std::string_view key : Split(own_keys, ',')) meta.labels.erase(std::string(key));
  std::vector<std::string> added;
  for (const auto& [key, value] : offered) {
    if (meta.labels.try_emplace(key, value).second) added.push_back(key);
  }
  own_keys = Join(added, ",");

  for (const auto& [key, value] : FixedLabels()) meta.labels[key] = value;
  meta.labels["kubernetes.io/hostname"] = meta.name;
}

void AddVirtualNodeTaint(std::vector<VirtualNode::Taint>& taints) {
  const VirtualNode::Taint ours{std::string(api::kVirtualNodeTaint), "true", "NoExecute"};
  const auto is_ours = [&](const VirtualNode::Taint& taint) {
    return taint.key == ours.key && taint.effect == ours.effect;
  };
  if (std::ranges::none_of(taints, is_ours)) taints.push_back(ours);
}

// In whole units and millicores. The API server rounds anything finer, and the two would never
// agree.
api::ResourceList CapacityOf(const api::Offer& offer) {
  api::ResourceList capacity = api::Resources(offer.spec.capacity).ToList();
  if (!offer.spec.capacity.contains(api::kPods)) {
    capacity[std::string(api::kPods)] = api::Quantity::FromUnits(kDefaultPodCapacity);
  }
  return capacity;
}

std::vector<api::Image> ImagesOf(const api::Offer& offer) {
  std::vector<api::Image> images;
  for (api::Image image : offer.spec.images) {
    if (images.size() == kMostImages) break;
    image.names.resize(std::min(image.names.size(), kMostNamesPerImage));
    if (!image.names.empty()) images.push_back(std::move(image));
  }
  return images;
}

void SetNodeConditions(api::Conditions& conditions, std::optional<PeerHealth> health, Time now) {
  if (!health && api::FindCondition(conditions, "Ready") == nullptr) {
    health = {.reason = kConnecting, .message = "The peer has not answered yet"};
  }
  if (health) {
    api::SetCondition(conditions,
                      {"Ready", health->ready ? "True" : "False", health->reason, health->message},
                      now);
  }
  for (const char* type : {"MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable"}) {
    api::SetCondition(conditions, {type, "False", "VirtualNode", "Left to the peer's nodes"}, now);
  }
}

std::optional<Time> TimeIn(const api::StringMap& annotations, std::string_view key) {
  const Result<Time> time = api::ParseTime(api::Get(annotations, key));
  return time ? std::optional(*time) : std::nullopt;
}

bool SaysTheOfferEnded(const VirtualNode::Taint& taint) { return taint.key == api::kOfferEndedKey; }

}  // namespace

std::optional<Time> VirtualNode::DrainStarted() const {
  return TimeIn(meta.annotations, kDrainStartedKey);
}

std::optional<Time> VirtualNode::OfferEnded() const {
  return TimeIn(meta.annotations, api::kOfferEndedKey);
}

VirtualNode Offered(VirtualNode node, const api::Offer& offer, const api::OfferPolicy& policy,
                    const std::optional<PeerHealth>& health, Time now) {
  node.meta.name = api::VirtualNodeName(offer.spec.cluster_id);
  node.meta.annotations[std::string(kOfferUidKey)] = offer.meta.uid;
  node.meta.annotations["metrics.k8s.io/resource-metrics-path"] =
      api::ResourceMetricsPathOf(node.meta.name);
  SetOfferedLabels(node.meta, AllowedLabels(offer, policy));
  offer.spec.terms.WriteTo(node.meta);
  offer.spec.placement.WriteSelectorTo(node.meta);
  AddVirtualNodeTaint(node.spec.taints);
  node.meta.annotations.erase(std::string(api::kOfferEndedKey));
  std::erase_if(node.spec.taints, SaysTheOfferEnded);
  node.status.capacity = node.status.allocatable = CapacityOf(offer);
  node.status.images = ImagesOf(offer);
  SetNodeConditions(node.status.conditions, health, now);
  return node;
}

VirtualNode WindingDown(VirtualNode node, Time now) {
  if (!node.OfferEnded())
    node.meta.annotations[std::string(api::kOfferEndedKey)] = api::FormatTime(now);
  if (std::ranges::none_of(node.spec.taints, SaysTheOfferEnded))
    node.spec.taints.push_back({std::string(api::kOfferEndedKey), "true", "NoSchedule"});
  return node;
}

VirtualNode Draining(VirtualNode node, Time now) {
  node.spec.unschedulable = true;
  if (!node.DrainStarted()) {
    node.meta.annotations[std::string(kDrainStartedKey)] = api::FormatTime(now);
  }
  return node;
}

}  // namespace berth::offer

#include "scheduler/volumes/volume_planner.h"

#include <algorithm>
#include <ranges>

namespace berth::scheduler {
namespace {

constexpr std::string_view kHostnameKey = "kubernetes.io/hostname";

bool IsLargeEnoughAndAlike(const api::VolumeTerms& volume, const api::VolumeTerms& claim) {
  return volume.storage_class == claim.storage_class && volume.bytes >= claim.bytes &&
         volume.mode == claim.mode && volume.attributes_class == claim.attributes_class;
}

// The hosts that a volume is confined to; null if it isn't plainly so.
const std::vector<std::string>* HostsOf(const api::PersistentVolume& volume) {
  if (!volume.node_affinity || volume.node_affinity->size() != 1) return nullptr;
  for (const api::Requirement& it : volume.node_affinity->front().labels) {
    if (it.key == kHostnameKey && it.op == api::Requirement::Operator::kIn) return &it.values;
  }
  return nullptr;
}

}  // namespace

Result<VolumePlanner> VolumePlanner::For(const api::Pod& pod, const Cluster& cluster) {
  const auto claims = ClaimsOf(pod, cluster.catalog);
  if (!claims) return Fail(claims.error());
  VolumePlanner planner(cluster.catalog);
  for (const ClaimPtr& claim : *claims) {
    if (claim->IsBound()) {
      planner.bound_.push_back(cluster.catalog.Find<api::PersistentVolume>(claim->volume_name));
      continue;
    }
    Waiting waiting{claim, cluster.catalog.Find<api::StorageClass>(claim->terms.storage_class),
                    std::string(api::Get(claim->meta.annotations, api::kSelectedNodeKey))};
    if (!waiting.storage_class || !waiting.storage_class->waits_for_consumer ||
        !claim->volume_name.empty()) {
      return Fail("pod has unbound immediate PersistentVolumeClaims");
    }
    FindCandidates(waiting, cluster);
    planner.waiting_.push_back(std::move(waiting));
  }
  std::ranges::stable_sort(planner.waiting_, {},
                           [](const Waiting& it) { return it.claim->terms.bytes; });
  return planner;
}

void VolumePlanner::FindCandidates(Waiting& waiting, const Cluster& cluster) {
  const api::PersistentVolumeClaim& claim = *waiting.claim;
  std::set<std::string_view> spoken_for;
  for (const auto& assumed : cluster.State<AssumedVolumes>().by_pod | std::views::values) {
    for (const auto& [other, volume] : assumed.pairs) {
      if (volume) spoken_for.insert(volume->meta.name);
      if (other->meta.uid != claim.meta.uid) continue;
      waiting.promised = volume;
      if (!volume) waiting.selected_node = assumed.node;
    }
  }
  for (const VolumePtr& volume : cluster.catalog.All<api::PersistentVolume>()) {
    if (volume->meta.deleted || !IsLargeEnoughAndAlike(volume->terms, claim.terms)) continue;
    if (volume->IsFor(claim.meta)) waiting.promised = volume;
    if (!volume->claim_key.empty() || !volume->available ||
        spoken_for.contains(volume->meta.name) || !claim.selector.Matches(volume->meta.labels) ||
        !std::ranges::includes(volume->terms.access_modes, claim.terms.access_modes)) {
      continue;
    }
    if (const std::vector<std::string>* hosts = HostsOf(*volume)) {
      for (const std::string& host : *hosts) waiting.by_host.emplace(host, volume);
    } else {
      waiting.anywhere.push_back(volume);
    }
  }
}

VolumePlanner::Plan VolumePlanner::On(const api::ObjectMeta& node) const {
  Plan plan;
  const auto unusable =
      std::ranges::find_if(bound_, [&](const VolumePtr& it) { return !it || !it->Reaches(node); });
  if (unusable != bound_.end()) (*unusable ? plan.out_of_reach : plan.volume_missing) = true;

  plan.nothing_to_bind = std::ranges::any_of(waiting_, [&](const Waiting& it) {
    return !it.selected_node.empty() && it.selected_node != node.name;
  });
  for (const Waiting& waiting : waiting_) {
    if (plan.nothing_to_bind || plan.storage_short) break;
    const VolumePtr volume = waiting.selected_node.empty() ? Match(waiting, node, plan) : nullptr;
    if (!volume) Provision(waiting, node, plan);
    plan.pairs.push_back({waiting.claim, volume});
  }
  return plan;
}

// The smallest volume that the node can reach and no other of the pod's claims has taken.
VolumePtr VolumePlanner::Match(const Waiting& waiting, const api::ObjectMeta& node,
                               const Plan& plan) {
  if (waiting.promised) return waiting.promised->Reaches(node) ? waiting.promised : nullptr;
  VolumePtr best;
  const auto consider = [&](const VolumePtr& volume) {
    if ((!best || volume->terms.bytes < best->terms.bytes) && volume->Reaches(node) &&
        std::ranges::count(plan.pairs, volume, &ClaimAndVolume::volume) == 0) {
      best = volume;
    }
  };
  std::ranges::for_each(waiting.anywhere, consider);
  const auto [first, last] = waiting.by_host.equal_range(api::Get(node.labels, kHostnameKey));
  std::ranges::for_each(std::ranges::subrange(first, last) | std::views::values, consider);
  return best;
}

void VolumePlanner::Provision(const Waiting& waiting, const api::ObjectMeta& node,
                              Plan& plan) const {
  const api::StorageClass& its_class = *waiting.storage_class;
  if (its_class.provisioner.empty() || (!its_class.allowed_topologies.empty() &&
                                        !api::Matches(its_class.allowed_topologies, node))) {
    plan.nothing_to_bind = true;
    return;
  }
  const auto driver = catalog_->Find<api::CsiDriver>(its_class.provisioner);
  if (!driver || !driver->reports_capacity) return;
  plan.storage_short =
      std::ranges::none_of(catalog_->All<api::CsiStorageCapacity>(), [&](const auto& it) {
        return it->storage_class == its_class.meta.name &&
               it->largest_volume >= waiting.claim->terms.bytes && it->topology &&
               it->topology->Matches(node.labels);
      });
}

}  // namespace berth::scheduler

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "api/meta.h"
#include "api/placement.h"

// What scheduling needs of volumes.
namespace berth::api {

inline constexpr std::string_view kSelectedNodeKey = "volume.kubernetes.io/selected-node";

// A volume as its CSI driver knows it. In-tree volumes go by the driver that they migrated to.
struct DriverVolume {
  std::string driver;
  std::string handle;

  auto operator<=>(const DriverVolume&) const = default;
};

struct PodVolumes {
  struct Claim {
    std::string name;
    bool ephemeral = false;

    bool operator==(const Claim&) const = default;
  };

  // An in-line disk, which pods on one node can share only if all may.
  struct Disk {
    std::string id;
    bool shareable = false;

    bool operator==(const Disk&) const = default;
  };

  std::vector<Claim> claims;
  std::vector<Disk> disks;
  std::vector<DriverVolume> attached;  // In-line ones that count against a driver's limit.

  bool operator==(const PodVolumes&) const = default;
};

// What a claim asks for and a volume gives.
struct VolumeTerms {
  std::string storage_class;
  std::string attributes_class;
  std::string mode;
  std::set<std::string> access_modes;
  int64_t bytes = 0;
};

struct PersistentVolumeClaim {
  static constexpr Kind kKind{"v1", "PersistentVolumeClaim", "persistentvolumeclaims"};

  ObjectMeta meta;
  VolumeTerms terms;
  LabelSelector selector;
  std::string volume_name;
  bool lost = false;

  bool IsBound() const {
    return !volume_name.empty() && meta.annotations.contains("pv.kubernetes.io/bind-completed");
  }
};

// A claim that is made for each pod: by its StatefulSet, or for an ephemeral volume.
struct ClaimTemplate {
  PersistentVolumeClaim claim;  // It has the name of the pod's volume.
  bool wants_default_class = false;
  bool ephemeral = false;

  std::string NameFor(const std::string& pod) const {
    return ephemeral ? pod + "-" + claim.meta.name : claim.meta.name + "-" + pod;
  }
};

struct PersistentVolume {
  static constexpr Kind kKind{"v1", "PersistentVolume", "persistentvolumes", false};

  ObjectMeta meta;
  VolumeTerms terms;
  std::optional<NodeSelector> node_affinity;
  std::optional<DriverVolume> source;
  std::string claim_key;  // From claimRef; empty if there is none.
  std::string claim_uid;
  bool available = false;

  bool IsFor(const ObjectMeta& claim) const {
    return claim_key == claim.Key() && (claim_uid.empty() || claim_uid == claim.uid);
  }
  bool Reaches(const ObjectMeta& node) const {
    return !node_affinity || Matches(*node_affinity, node);
  }
};

struct StorageClass {
  static constexpr Kind kKind{"storage.k8s.io/v1", "StorageClass", "storageclasses", false};

  ObjectMeta meta;
  std::string provisioner;  // Empty if it makes no volumes.
  std::string driver;       // The provisioner, or the driver that it migrated to.
  bool waits_for_consumer = false;
  NodeSelector allowed_topologies;  // Empty allows all.
};

struct CsiNode {
  static constexpr Kind kKind{"storage.k8s.io/v1", "CSINode", "csinodes", false};

  ObjectMeta meta;
  NameMap<int64_t> limits;  // On attached volumes, by driver.
  std::set<std::string> drivers;
};

struct CsiDriver {
  static constexpr Kind kKind{"storage.k8s.io/v1", "CSIDriver", "csidrivers", false};

  ObjectMeta meta;
  bool reports_capacity = false;
  bool must_be_on_node = false;  // preventPodSchedulingIfMissing
};

struct CsiStorageCapacity {
  static constexpr Kind kKind{"storage.k8s.io/v1", "CSIStorageCapacity", "csistoragecapacities"};

  ObjectMeta meta;
  std::string storage_class;
  std::optional<LabelSelector> topology;  // Nothing means no node.
  int64_t largest_volume = 0;
};

struct VolumeAttachment {
  static constexpr Kind kKind{"storage.k8s.io/v1", "VolumeAttachment", "volumeattachments", false};

  ObjectMeta meta;
  std::string node;
  std::string volume_name;
};

// The name of the class that a claim gets if it names none, of pointers to all. It may be empty.
std::string DefaultStorageClassAmong(const auto& classes) {
  const StorageClass* newest = nullptr;
  for (const auto& it : classes) {
    if (Get(it->meta.annotations, "storageclass.kubernetes.io/is-default-class") != "true")
      continue;
    if (newest == nullptr || it->meta.created > newest->meta.created) newest = it.get();
  }
  return newest != nullptr ? newest->meta.name : "";
}

// The volume that a claim is bound to if it waits for no pod, of pointers to all. Null if none
// suits.
const PersistentVolume* SmallestVolumeAmong(const auto& volumes,
                                            const PersistentVolumeClaim& claim) {
  const PersistentVolume* best = nullptr;
  for (const auto& volume : volumes) {
    if (volume->meta.name == claim.volume_name || volume->IsFor(claim.meta)) return volume.get();
    const VolumeTerms& terms = volume->terms;
    const bool suits = claim.volume_name.empty() && volume->claim_key.empty() &&
                       terms.storage_class == claim.terms.storage_class &&
                       terms.mode == claim.terms.mode && terms.bytes >= claim.terms.bytes &&
                       std::ranges::includes(terms.access_modes, claim.terms.access_modes) &&
                       claim.selector.Matches(volume->meta.labels);
    if (suits && (best == nullptr || terms.bytes < best->terms.bytes)) best = volume.get();
  }
  return best;
}

struct BoundClaim {
  PersistentVolumeClaim claim;
  PersistentVolume volume;
};

// What the volume controller makes of the claim and `volume`. If that is null, a provisioner makes
// a new one, in the node's zone.
BoundClaim BindClaim(PersistentVolumeClaim claim, const PersistentVolume* volume,
                     const StringMap& node_labels = {});

}  // namespace berth::api

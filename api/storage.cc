#include "api/storage.h"

namespace berth::api {

BoundClaim BindClaim(PersistentVolumeClaim claim, const PersistentVolume* volume,
                     const StringMap& node_labels) {
  constexpr const char* kZoneLabel = "topology.kubernetes.io/zone";
  PersistentVolume bound{.meta = {.name = "pvc-" + claim.meta.uid}, .terms = claim.terms};
  if (volume != nullptr) {
    bound = *volume;
  } else if (const std::string* zone = Find(node_labels, kZoneLabel)) {
    bound.node_affinity.emplace(1).front().labels.push_back({.key = kZoneLabel, .values = {*zone}});
  }
  bound.claim_key = claim.meta.Key();
  bound.claim_uid = claim.meta.uid;
  bound.available = false;
  claim.volume_name = bound.meta.name;
  claim.meta.annotations["pv.kubernetes.io/bind-completed"] = "yes";
  return {std::move(claim), std::move(bound)};
}

}  // namespace berth::api

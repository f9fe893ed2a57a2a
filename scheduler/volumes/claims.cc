#include "scheduler/volumes/claims.h"

#include <algorithm>

namespace berth::scheduler {

Result<std::vector<ClaimPtr>> ClaimsOf(const api::Pod& pod, const Catalog& catalog) {
  std::vector<ClaimPtr> claims;
  for (const auto& [name, ephemeral] : pod.spec->volumes.claims) {
    ClaimPtr claim = catalog.Find<api::PersistentVolumeClaim>(pod.meta.ns, name);
    if (!claim && ephemeral) {
      return Fail(
          "waiting for ephemeral volume controller to create the persistentvolumeclaim \"{}\"",
          name);
    }
    if (!claim) return Fail("persistentvolumeclaim \"{}\" not found", name);
    if (claim->lost) {
      return Fail(R"(persistentvolumeclaim "{}" bound to non-existent persistentvolume "{}")", name,
                  claim->volume_name);
    }
    if (claim->meta.deleted) return Fail("persistentvolumeclaim \"{}\" is being deleted", name);
    if (ephemeral && (!claim->meta.controller || claim->meta.controller->uid != pod.meta.uid)) {
      return Fail("PVC {} was not created for pod {} (pod is not owner)", claim->meta.Key(),
                  pod.meta.Key());
    }
    if (std::ranges::count(claims, claim) == 0) claims.push_back(std::move(claim));
  }
  return claims;
}

bool ConcernsVolumes(const Change& change) {
  return change.kind == Change::Kind::kNodeChanged || VolumeKinds::Has({.name = change.lookup});
}

bool FreesVolumes(const Change& change) {
  return change.kind == Change::Kind::kRoomFreed && change.pod &&
         change.pod->spec->volumes != api::PodVolumes();
}

}  // namespace berth::scheduler

#include "cli/model/claims.h"

#include <algorithm>

#include "cli/model/admission.h"

namespace berth::cli {
namespace {

std::string DefaultClassIn(const Snapshot& snapshot) {
  for (const auto& [name, it] : snapshot.Of<api::StorageClass>()) {
    const auto& annotations = it->meta.annotations;
    if (api::Get(annotations, "storageclass.kubernetes.io/is-default-class") == "true") return name;
  }
  return "";
}

const api::PersistentVolume* SmallestVolumeFor(const Snapshot& snapshot,
                                               const api::PersistentVolumeClaim& claim) {
  const api::PersistentVolume* best = nullptr;
  for (const auto& [name, volume] : snapshot.Of<api::PersistentVolume>()) {
    if (name == claim.volume_name || volume->IsFor(claim.meta)) return volume.get();
    const api::VolumeTerms& terms = volume->terms;
    const bool suits = claim.volume_name.empty() && volume->claim_key.empty() &&
                       terms.storage_class == claim.terms.storage_class &&
                       terms.mode == claim.terms.mode && terms.bytes >= claim.terms.bytes &&
                       std::ranges::includes(terms.access_modes, claim.terms.access_modes) &&
                       claim.selector.Matches(volume->meta.labels);
    if (suits && (best == nullptr || terms.bytes < best->terms.bytes)) best = volume.get();
  }
  return best;
}

}  // namespace

Result<> AddClaim(Snapshot& snapshot, api::PersistentVolumeClaim claim, bool names_no_class) {
  if (names_no_class) claim.terms.storage_class = DefaultClassIn(snapshot);
  if (Result<> admitted = AdmitClaim(claim, snapshot); !admitted) return admitted;
  const auto its_class = snapshot.Find<api::StorageClass>(claim.terms.storage_class);
  const bool waits = its_class && its_class->waits_for_consumer && claim.volume_name.empty();
  const api::PersistentVolume* volume = SmallestVolumeFor(snapshot, claim);
  // Files that say nothing of storage are not asking about it.
  const bool provisioned =
      its_class ? !its_class->provisioner.empty() : snapshot.Of<api::StorageClass>().empty();
  if (waits || (volume == nullptr && !provisioned)) {
    snapshot.Set(std::move(claim));
    return {};
  }
  api::BoundClaim bound = api::BindClaim(std::move(claim), volume);
  snapshot.Set(std::move(bound.claim));
  snapshot.Set(std::move(bound.volume));
  return {};
}

}  // namespace berth::cli

#include "cli/model/claims.h"

#include "cli/model/admission.h"

namespace berth::cli {

Result<> AddClaim(Snapshot& snapshot, api::PersistentVolumeClaim claim, bool names_no_class) {
  if (names_no_class)
    claim.terms.storage_class =
        api::DefaultStorageClassAmong(snapshot.Of<api::StorageClass>() | std::views::values);
  if (Result<> admitted = AdmitClaim(claim, snapshot); !admitted) return admitted;
  const auto its_class = snapshot.Find<api::StorageClass>(claim.terms.storage_class);
  const bool waits = its_class && its_class->waits_for_consumer && claim.volume_name.empty();
  const api::PersistentVolume* volume =
      api::SmallestVolumeAmong(snapshot.Of<api::PersistentVolume>() | std::views::values, claim);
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

#pragma once

#include <optional>

#include "cli/model/snapshot.h"

// The parts of the volume controller and of provisioners that a simulation needs.
namespace berth::cli {

struct BoundClaim {
  api::PersistentVolumeClaim claim;
  api::PersistentVolume volume;
};

// Binds the claim to `volume`, or if that is null to a new one, in the zone of `node` if there is
// one.
BoundClaim BindClaim(api::PersistentVolumeClaim claim, const api::PersistentVolume* volume,
                     const api::Node* node = nullptr);

// Adds a new claim with the default StorageClass if it `names_no_class`, and binds it unless it
// waits for its first consumer or no volume can be had. Fails if admission would refuse it.
Result<> AddClaim(Snapshot& snapshot, api::PersistentVolumeClaim claim, bool names_no_class);

}  // namespace berth::cli

#pragma once

#include "cli/model/snapshot.h"

// The parts of the volume controller and of provisioners that a simulation needs.
namespace berth::cli {

// Adds a new claim with the default StorageClass if it `names_no_class`, and binds it unless it
// waits for its first consumer or no volume can be had. Fails if admission would refuse it.
Result<> AddClaim(Snapshot& snapshot, api::PersistentVolumeClaim claim, bool names_no_class);

}  // namespace berth::cli

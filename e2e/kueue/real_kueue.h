#pragma once

#include <filesystem>
#include <memory>

#include "e2e/lab/control_plane.h"

namespace berth::e2e {

// Installs Kueue's CRDs and its webhooks for Jobs from the folder KUEUE_CONFIG, and runs the
// program KUEUE on loopback. The cluster must have ProvisioningRequests already. Returns once Kueue
// is ready.
Result<std::unique_ptr<lab::Process>> StartKueue(const lab::ControlPlane& cluster);

std::filesystem::path LogOfKueue(const lab::ControlPlane& cluster);

}  // namespace berth::e2e

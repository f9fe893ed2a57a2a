#pragma once

#include <string>

#include "api/resource_claim.h"

// What Berth writes to ResourceClaims.
namespace berth::codec {

// While a claim has this, kube-controller-manager clears its allocation when its last pod is gone.
inline constexpr std::string_view kClaimFinalizer = "resource.kubernetes.io/delete-protection";

// Strategic merge patches, which leave other finalizers and consumers alone. The second is for the
// status, and fails if the claim has another allocation, or has none and `allocation` is null.
std::string EncodeClaimFinalizerPatch(const api::ObjectMeta& claim);
std::string EncodeClaimReservationPatch(const api::ObjectMeta& claim, const api::ObjectMeta& pod,
                                        const api::DeviceAllocation* allocation);

// A merge patch for the status that leaves the claim these consumers, and clears its allocation if
// it has none here. It fails unless the claim is still at this version.
std::string EncodeClaimReleasePatch(const api::ResourceClaim& claim);

// A claim of Berth's own for one device, and the merge patch for its status.
std::string EncodeShieldClaim(const std::string& name, const std::string& device_class);
std::string EncodeShieldAllocationPatch(const api::DeviceId& device, const std::string& node);

}  // namespace berth::codec

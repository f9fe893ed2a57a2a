#pragma once

// The admission policies that say of a peer's account what RBAC can't.

#include <chrono>
#include <string>

#include "cli/peering.h"

namespace berth::cli {

inline constexpr api::Kind kAdmissionPolicyKind{"admissionregistration.k8s.io/v1",
                                                "ValidatingAdmissionPolicy",
                                                "validatingadmissionpolicies", false};
inline constexpr api::Kind kAdmissionBindingKind{"admissionregistration.k8s.io/v1",
                                                 "ValidatingAdmissionPolicyBinding",
                                                 "validatingadmissionpolicybindings", false};

// Each binding has its policy's name.
inline std::string TokenPolicyName(const std::string& ns) { return ns + "-tokens"; }
inline std::string GuestPolicyName(const PeeringNames& names) {
  return names.TwinNamespace() + "-guest";
}

// Tokens of the peer's accounts in `ns` last at most `life` and are bound to the account's Secret,
// whoever asks for them.
PeeringObjects TokenPolicy(const std::string& ns, std::chrono::seconds life);

// The consumer keeps off the provider's own Reservations, and makes no everlasting token.
PeeringObjects GuestPolicy(const PeeringNames& names);

}  // namespace berth::cli

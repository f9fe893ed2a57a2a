#pragma once

// The ceilings in the twins' namespace, which hold whatever the consumer does.

#include <string>
#include <vector>

#include "api/node.h"
#include "cli/peering.h"

namespace berth::cli {

// The quota of Reservations. It stands apart, as Kubernetes may take a while to count a new kind.
inline constexpr const char* kHoldsQuota = "berth-holds";

// In these, `nodes` are all of the provider's.

// Of its PriorityClasses, twins may have the one in `options`, and `default_class` if there is one.
PeeringObjects TwinLimits(const PeeringNames& names, const PeerOptions& options,
                          const std::vector<api::Node>& nodes, const std::string& default_class);

PeeringObject HoldsQuota(const PeeringNames& names, const PeerOptions& options,
                         const std::vector<api::Node>& nodes);

// A line for each set of taints that keeps selected nodes out of the offer.
std::vector<std::string> DescribeTaintedNodes(const PeerOptions& options,
                                              const std::vector<api::Node>& nodes);

}  // namespace berth::cli

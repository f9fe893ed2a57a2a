#pragma once

#include <vector>

#include "api/codec/value.h"
#include "api/meta.h"
#include "api/pod_affinity.h"

namespace berth::codec {

// From a pod's spec.affinity.
std::vector<api::AffinityTerm> DecodeAffinityTerms(Value affinity, const api::ObjectMeta& pod);

std::vector<api::SpreadConstraint> DecodeSpreadConstraints(Value constraints,
                                                           const api::ObjectMeta& pod);

}  // namespace berth::codec

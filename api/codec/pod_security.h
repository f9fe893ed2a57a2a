#pragma once

#include "api/codec/value.h"
#include "api/pod_security.h"

namespace berth::codec {

// The strictest level that a pod's spec meets. Host namespaces and volumes are left out, since a
// pod that breaks a rule for those can't leave its cluster anyway.
api::PodSecurity DecodePodSecurity(Value spec);

}  // namespace berth::codec

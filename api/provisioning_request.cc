#include "api/provisioning_request.h"

#include <algorithm>

namespace berth::api {

bool ConsumesAHoldRequest(const StringMap& annotations) {
  return std::ranges::any_of(kConsumeRequestKeys,
                             [&](auto key) { return !Get(annotations, key).empty(); }) &&
         std::ranges::any_of(kProvisioningClassKeys,
                             [&](auto key) { return Get(annotations, key) == kHoldClass; });
}

}  // namespace berth::api

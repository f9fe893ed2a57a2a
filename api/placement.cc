#include "api/placement.h"

#include <algorithm>

namespace berth::api {

bool Placement::Tolerates(const Taint& taint) const {
  return std::ranges::any_of(tolerations, [&](const Toleration& toleration) {
    return (toleration.effect == TaintEffect::kAny || toleration.effect == taint.effect) &&
           (toleration.key.empty() || toleration.key == taint.key) &&
           (!toleration.value || *toleration.value == taint.value);
  });
}

}  // namespace berth::api

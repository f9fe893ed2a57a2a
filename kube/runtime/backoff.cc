#include "kube/runtime/backoff.h"

#include <random>

namespace berth::kube {

Duration Jittered(Duration delay) {
  std::random_device random;
  return delay + Duration(std::uniform_int_distribution<int64_t>(0, delay.count() / 5)(random));
}

}  // namespace berth::kube

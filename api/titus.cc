#include "api/titus.h"

#include <algorithm>

namespace berth::api {

bool IsTitusPod(const ObjectMeta& pod) {
  const auto is_titus = [](const auto& entry) {
    return std::string_view(entry.first).substr(0, entry.first.find('/')).ends_with(".netflix.com");
  };
  return std::ranges::any_of(pod.annotations, is_titus) ||
         std::ranges::any_of(pod.labels, is_titus);
}

}  // namespace berth::api

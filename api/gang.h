#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "api/meta.h"
#include "base/result.h"

namespace berth::api {

// Labels on pods.
inline constexpr std::string_view kGangNameKey = "pod-group.scheduling.sigs.k8s.io/name";
inline constexpr std::string_view kGangSizeKey = "pod-group.scheduling.sigs.k8s.io/min-available";

// Pods of one namespace that are bound together or not at all.
struct Gang {
  std::string name;
  int64_t min_available = 1;
};

// Nothing if the pod is in no gang. An error is about the label kGangSizeKey.
Result<std::optional<Gang>> GangOf(const StringMap& labels);

bool AreInOneGang(const ObjectMeta& a, const ObjectMeta& b);

}  // namespace berth::api

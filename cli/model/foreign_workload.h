#pragma once

#include <algorithm>

#include "api/codec/value.h"

namespace berth::cli {

// Whether the spec of a kind that Berth doesn't know has, at any depth, what only a maker of pods
// has: containers, an image, a number of replicas, or requests for resources.
inline bool LooksLikeAWorkload(codec::Value spec, int depth = 0) {
  constexpr int kDeepest = 12;
  const auto within = [&](codec::Value it) { return LooksLikeAWorkload(it, depth + 1); };
  if (depth > kDeepest) return false;
  if (spec.IsArray()) return std::ranges::any_of(spec.Items(), within);
  if (!spec.IsObject()) return false;
  return std::ranges::any_of(spec.Fields(), [&](const auto& field) {
    const auto& [key, value] = field;
    if (key == "openAPIV3Schema") return false;  // It only describes such fields.
    if (key == "containers" || key == "tasks") return value.IsArray();
    if (key == "image" && value.IsString()) return true;
    if (key == "replicas" || key == "instances") return !value.IsObject();
    if (key == "resources" && value.IsObject() && (value["requests"] || value["limits"])) {
      return true;
    }
    return within(value);
  });
}

}  // namespace berth::cli

#pragma once

#include <optional>

namespace berth::scheduler {

// In the CycleState: the pod's own choice between packing and spreading, over NodeResourcesFit's.
struct ScoringPreference {
  std::optional<bool> pack;
};

}  // namespace berth::scheduler

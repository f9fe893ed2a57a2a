#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "e2e/chaos/arena.h"

namespace berth::chaos {

struct Fault {
  std::string_view name;

  // Returns when the fault is over, and the cluster can begin to recover.
  Result<> (*inflict)(Arena& arena, Replica& leader) = nullptr;

  std::optional<Duration> target;  // From its start until a new pod is bound.
};

std::span<const Fault> Faults();

}  // namespace berth::chaos

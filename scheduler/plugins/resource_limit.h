#pragma once

#include <cstdint>
#include <optional>

#include "scheduler/ledger/ledger.h"

namespace berth::scheduler {

// A second base for a Filter plugin that limits a resource which no node has as allocatable, so
// that `berth capacity` can show it.
class ResourceLimit {
 public:
  virtual ~ResourceLimit() = default;
  virtual std::optional<int64_t> CapacityOf(const NodeTable& nodes, NodeIndex node,
                                            ResourceId id) const = 0;
};

}  // namespace berth::scheduler

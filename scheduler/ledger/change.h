#pragma once

#include <vector>

#include "scheduler/ledger/ledger.h"

namespace berth::scheduler {

// Something that happened which may let a waiting pod or slot fit.
struct Change {
  enum class Kind {
    kNodeChanged,  // Or was added.
    kNodeRemoved,
    kRoomFreed,      // A pod left or shrank, or a slot did.
    kSlotOpened,     // Or its owners changed.
    kPodPlaced,      // A pod whose labels change leaves and is placed again.
    kLookupChanged,  // Something in the Catalog, on no node.
  };

  Kind kind;
  NodeIndex node = 0;
  PodPtr pod;               // The one that came or left, if any.
  std::string_view lookup;  // The kind that changed.

  bool IsOfANode() const { return kind == Kind::kNodeChanged || kind == Kind::kNodeRemoved; }
  bool MayMakeRoom() const { return kind == Kind::kNodeChanged || kind == Kind::kRoomFreed; }
};

using Changes = std::vector<Change>;

}  // namespace berth::scheduler

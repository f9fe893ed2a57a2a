#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "api/pod.h"
#include "scheduler/ledger/amounts.h"
#include "scheduler/ledger/node_table.h"

namespace berth::scheduler {

using PodPtr = std::shared_ptr<const api::Pod>;

// Room that is set aside on a node, and that pods can be counted within. A pod's claim counts only
// if all of this agrees.
struct SlotKey {
  std::string holder_uid;
  int64_t id = 0;
  std::string ns;
  std::string node;

  auto operator<=>(const SlotKey&) const = default;
};

// A pod that is on a node, or assumed to be.
struct Resident {
  PodPtr pod;
  NodeIndex node = 0;
  Amounts amounts;
  std::shared_ptr<const SlotKey> slot;  // That it has claimed, if any.
};

// Each key is a view of its own pod's UID.
using Residents = std::unordered_map<std::string_view, Resident>;

}  // namespace berth::scheduler

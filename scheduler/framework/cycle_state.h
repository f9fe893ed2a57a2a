#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/type_map.h"
#include "scheduler/framework/decision.h"
#include "scheduler/ledger/what_if.h"

namespace berth::scheduler {

// What plugins keep for one attempt at one pod, for themselves and for each other, by type. The
// framework itself acts on the types below.
using CycleState = TypeMap;

// From PreFilter: no other nodes will do.
struct NodeRestriction {
  std::vector<NodeIndex> nodes;  // In rising order.
  std::string reason;            // For the others.
};

// From PreFilter: slots that the pod may take. As a rule they are tried before any other room.
struct UsableSlots {
  // How well a slot and the pod suit each other. The lowest is the best.
  struct Fit {
    bool is_last_resort = false;  // Any other room comes first.
    bool lacks_room = false;      // To top up from, even with its lenders.
    bool evicts = false;          // Other pods would have to go.
    bool borrows = false;
    bool promised_to_none = true;
    int64_t top_up = 0;            // In thousandths of the pod, summed over resources.
    int64_t waste = 0;             // In thousandths of the slot.
    std::pair<int, int64_t> turn;  // Among slots that are meant to be taken in an order.

    auto operator<=>(const Fit&) const = default;
  };
  struct Free {
    SlotKey slot;
    Fit fit;
    // Slots beside it that the pod may top up from, and what each keeps in any case.
    std::vector<std::pair<SlotKey, Amounts>> lenders;

    // What it may top up from beyond the node's free room.
    std::pair<NodeIndex, Amounts> extra;

    void SupposeTaken(WhatIf& what_if) const {
      what_if.Surcharge(extra.first, extra.second, -1);
      what_if.Release(slot);
      for (const auto& [lender, kept] : lenders) what_if.Hold(lender, kept);
    }
  };
  // One that pods share, and that has lesser pods in it.
  struct Contested {
    SlotKey slot;
    Amounts held;
  };

  std::map<NodeIndex, Free> free;  // The best on each node.
  std::map<NodeIndex, std::vector<Contested>> contested;
  bool are_required = false;
  bool is_one_coming = false;  // Then the pod preempts nobody, and is tried again soon.
  std::function<bool(const SlotKey&, const api::Pod&)> is_usable_by;  // Another pod.

  // Whether a slot that is not the pod's gives up the room of a pod that is evicted from it.
  std::function<bool(const SlotKey&)> yields;
};

// A shared slot is full, for a pod, once it has none left of something that it holds and the pod
// needs. So only the last pod in it tops up.
bool IsFull(const Ledger& ledger, const SlotKey& slot, const Amounts& held, const Amounts& wanted);

// From PreFilter: the pod is placed only together with enough others of its QueueEntry::group.
struct PodGroup {
  // So many of the pods that `counts` must have a node.
  struct Quorum {
    int64_t Lacking() const { return needs - has; }

    std::string of;  // Such as "its gang red".
    int64_t has = 0;
    int64_t needs = 0;
    std::function<bool(const api::Pod&)> counts = [](const api::Pod&) { return true; };
  };

  // Sets of nodes of which the group may use only one. Any PreFilter may put this in the
  // CycleState, and that plugin's Filter must keep the pods together.
  struct Sites {
    std::function<std::string(const std::string& node)> of;  // At all but "", a quorum won't do.
    std::function<bool(const api::Pod&)> apply_to = [](const api::Pod&) { return false; };
  };

  std::vector<Quorum> quorums;  // Only those that are not met.
  std::string obstacle;         // If there is one, no pod is tried…
  bool awaits_room = false;     // …until a Permit plugin's hint, or with this also freed room.
  Sites sites;
};

// From PostFilter. With neither, the pod loses its nomination.
struct Preemption {
  std::optional<Preempt> decision;
  bool awaits_victims = false;
};

}  // namespace berth::scheduler

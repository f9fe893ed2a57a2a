#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/ledger/pod_index.h"
#include "scheduler/ledger/resident.h"

namespace berth::scheduler {

// What a slot holds and what has claimed it. Either may be known first: a room that holds nothing
// charges just its pods, so the totals never depend on the order of events.
struct Room {
  NodeIndex node = 0;
  Amounts held;
  Amounts goal;          // While the slot is gathering: all that it is to hold.
  int64_t priority = 0;  // A slot that gathers takes freed room first, except from a higher pod.
  Amounts claimed;
  std::vector<const Resident*> pods;

  Amounts Idle() const { return held.Without(claimed); }
  bool IsGatheringBelow(int64_t other) const { return !goal.empty() && priority < other; }
};

// Follows the pods of a ledger. It is told of every one that comes or goes, those that a WhatIf
// only supposes included, so whatever it counts is right during preemption too.
class PodObserver {
 public:
  virtual ~PodObserver() = default;
  virtual void OnAdded(const Resident& pod) = 0;
  virtual void OnRemoved(const Resident& pod) = 0;

  // After either, once the ledger is whole again. Only here may it set the node's surcharge.
  virtual void OnCounted(NodeIndex /*node*/) {}
};

// Who takes what on which node. For each node and resource,
//
//   used = pods outside slots + the sum over slots of max(held, claimed)
//        = all pods + the idle part of all slots,
//
// plus the node's surcharge, which counts as idle too.
//
// It only counts: whether something fits is for plugins to say. Pods are keyed by UID.
class Ledger {
 public:
  using Column = std::span<const int64_t>;  // By NodeIndex; valid until the next change.

  Ledger() = default;
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;

  NodeIndex SetNode(NodePtr node);
  void RemoveNode(const std::string& name);

  // Replaces the pod if it is there already.
  const Resident& SetPod(PodPtr pod, const std::string& node, const std::optional<SlotKey>& slot);
  void RemovePod(const std::string& uid);

  // Holding nothing, with no goal, removes the slot.
  void SetHeld(const SlotKey& slot, Amounts held, Amounts goal = {});
  void SetPriority(const SlotKey& slot, int64_t priority);  // Of a slot that has a goal.

  // What a node has less than its pods and slots leave, since room is promised for later. It is
  // negative where a pod runs in room that is counted as a slot's.
  void SetSurcharge(NodeIndex node, Amounts surcharge);

  // Tells it of the pods that are there already. It must outlive every later change.
  void Observe(PodObserver& observer);

  const NodeTable& nodes() const { return nodes_; }
  const PodIndex& pods() const { return index_; }
  const ResourceNames& resources() const { return resources_; }
  Amounts Measure(const api::Pod::Spec& pod) { return resources_.Measure(pod); }
  void TrimCaches();

  Column Allocatable(ResourceId id) const { return Read(allocatable_, id); }
  Column Used(ResourceId id) const { return Read(used_, id); }
  Column Idle(ResourceId id) const { return Read(idle_, id); }  // The part of Used that is held.

  int64_t Free(ResourceId id, NodeIndex node) const {
    return Allocatable(id)[node] - Used(id)[node];
  }

  // Whether `wanted` is within what the node has free, leaving bandwidth aside.
  bool HasRoom(NodeIndex node, const Amounts& wanted) const;

  // What no pod takes, whether or not it is held.
  int64_t Vacant(ResourceId id, NodeIndex node) const { return Free(id, node) + Idle(id)[node]; }

  // Whether `wanted` is within that, of the resources that the node has.
  bool IsVacant(NodeIndex node, const Amounts& wanted) const;

  const Resident* FindPod(const std::string& uid) const { return api::Find(residents_, uid); }
  const Room* FindRoom(const SlotKey& slot) const;
  std::vector<SlotKey> RoomsOf(const std::string& holder_uid) const;  // Sorted.
  bool HasRoomsOf(const std::string& holder_uid) const { return rooms_.contains(holder_uid); }
  size_t pod_count() const { return residents_.size(); }
  bool HasRooms() const { return !rooms_.empty() || surcharged_nodes_ > 0; }
  std::span<const Resident* const> PodsOn(NodeIndex node) const { return tenants_[node].pods; }
  std::span<const SlotKey* const> SlotsOn(NodeIndex node) const { return tenants_[node].slots; }

 private:
  friend class WhatIf;

  // By ResourceId. A column stays empty until something is written to it.
  using Columns = std::vector<std::vector<int64_t>>;

  struct HashWithinAHolder {
    size_t operator()(const SlotKey& key) const {
      return std::hash<std::string>()(key.node) + static_cast<size_t>(key.id);
    }
  };
  using Rooms = std::unordered_map<SlotKey, Room, HashWithinAHolder>;

  struct Tenants {
    std::vector<const Resident*> pods;
    std::vector<const SlotKey*> slots;
    Amounts surcharge;
  };

  NodeIndex AcquireRow(const std::string& node);
  Column Read(const Columns& columns, ResourceId id) const;
  void Write(Columns& columns, NodeIndex node, const Amounts& amounts, int64_t sign);
  void WriteIdle(NodeIndex node, const Amounts& amounts, int64_t sign);

  // A room is changed between these two. The first takes its idle part off the node, and the
  // second puts it back, or forgets the room if nothing is left of it.
  Rooms::iterator OpenRoom(const SlotKey& slot);
  void CloseRoom(Rooms::iterator room);

  ResourceNames resources_;
  NodeTable nodes_;
  Columns allocatable_;
  Columns used_;
  Columns idle_;
  std::vector<int64_t> zeros_;
  std::vector<Tenants> tenants_;
  Residents residents_;
  std::unordered_map<std::string, Rooms> rooms_;  // By the holder's UID.
  int64_t surcharged_nodes_ = 0;
  std::vector<PodObserver*> observers_;
  PodIndex index_{residents_, nodes_};
};

}  // namespace berth::scheduler

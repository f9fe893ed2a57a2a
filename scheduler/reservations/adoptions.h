#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "scheduler/ledger/ledger.h"

namespace berth::scheduler {

// The slot that the pod's Binding named, if any.
std::optional<SlotKey> SlotClaimedBy(const api::Pod& bound);

// Which pods are counted in another slot than their Binding named. A Binding can't be changed, so
// that is stored with the slot, and either may be known first.
class Adoptions {
 public:
  explicit Adoptions(Ledger& ledger) : ledger_(ledger) {}

  // Both move the pod within the ledger, if it is there.
  void Add(const std::string& pod_uid, const SlotKey& slot);
  void Remove(const std::string& pod_uid, const SlotKey& slot);

  std::optional<SlotKey> SlotOf(const api::Pod& bound) const;

 private:
  void Recount(const std::string& pod_uid);

  Ledger& ledger_;
  std::unordered_map<std::string, SlotKey> by_pod_;
};

}  // namespace berth::scheduler

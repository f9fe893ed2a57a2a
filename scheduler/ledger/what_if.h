#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scheduler/ledger/ledger.h"

namespace berth::scheduler {

// Changes the ledger for as long as it lives, so that plugins answer a question about another
// state of the cluster without knowing it. They nest.
class WhatIf {
 public:
  explicit WhatIf(Ledger& ledger) : ledger_(ledger) {}
  ~WhatIf();
  WhatIf(const WhatIf&) = delete;
  WhatIf& operator=(const WhatIf&) = delete;

  // Pods that have claimed the slot stay in it.
  void Hold(const SlotKey& slot, Amounts held);
  void Release(const SlotKey& slot) { Hold(slot, {}); }
  void StopGathering(const SlotKey& slot);  // It keeps what it has.

  // On top of the node's own surcharge.
  void Surcharge(NodeIndex node, const Amounts& amounts, int64_t sign = +1);

  // The pod must not be in the ledger, or else have been taken out by Remove.
  void Add(const Resident& resident);
  void Remove(const Resident& resident);

 private:
  void Put(const Resident& resident);

  Ledger& ledger_;
  std::vector<std::function<void()>> undo_;  // Of the changes to slots.
  std::vector<std::pair<NodeIndex, Amounts>> surcharges_;

  // Only the net change to pods is undone, as preemption moves each of them in and out.
  std::vector<PodPtr> added_;
  std::vector<Resident> removed_;
};

}  // namespace berth::scheduler

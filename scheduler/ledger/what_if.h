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

  // The slot holds nothing; pods that have claimed it stay.
  void Release(const SlotKey& slot);

  // The pod must not be in the ledger, or else have been taken out by Remove.
  void Add(const Resident& resident);
  void Remove(const Resident& resident);

 private:
  void Put(const Resident& resident);

  Ledger& ledger_;
  std::vector<std::function<void()>> undo_;
};

}  // namespace berth::scheduler

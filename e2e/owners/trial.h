#pragma once

#include <string>

#include "e2e/owners/case.h"
#include "e2e/owners/observer.h"
#include "e2e/owners/testbed.h"

namespace berth::owners {

// What all trials on one testbed share.
struct Stage {
  const Testbed& bed;
  Observer<api::Pod> pods{bed.admin};
  Observer<api::PersistentVolumeClaim> claims{bed.admin};
  Observer<api::PersistentVolume> volumes{bed.admin};
};

struct Verdict {
  enum class Kind { kKept, kRefused, kFailed };

  Kind kind = Kind::kKept;
  std::string reason;  // Unless the promise was kept.
};

// Builds the case and runs `berth reserve`. If that succeeds, has stock pods take all other room,
// and scales the workload. Then clears up. Many may run at once, each on a thread of its own.
Verdict Try(const Case& it, const Stage& stage);

}  // namespace berth::owners

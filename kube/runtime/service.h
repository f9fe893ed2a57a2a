#pragma once

#include "base/result.h"

namespace berth::kube {

// A part with a thread of its own that every replica runs, leader or not.
class Service {
 public:
  virtual ~Service() = default;

  virtual Result<> Start() = 0;
  virtual void Stop() = 0;  // Also called if it never started.

  // Why it can't serve yet, if so. Called from another thread.
  virtual Result<> Ready() const = 0;
};

}  // namespace berth::kube

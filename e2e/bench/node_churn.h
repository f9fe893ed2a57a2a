#pragma once

#include <memory>
#include <thread>

#include "e2e/bench/admin.h"

namespace berth::bench {

// On a thread of its own, has ten nodes join each second, and the same leave a second later.
class NodeChurn {
 public:
  // Their numbers start at `first`.
  NodeChurn(std::unique_ptr<Admin> admin, int first);

  // Fails if any write has.
  Result<> Stop();

 private:
  Result<> outcome_;
  std::jthread thread_;
};

}  // namespace berth::bench

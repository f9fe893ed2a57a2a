#pragma once

#include <string_view>

#include "base/result.h"

namespace berth::kube {
struct ClientConfig;
}

namespace berth::bench {

struct Workload {
  int nodes = 5000;
  int pods = 3000;
};

// Creates the nodes, in three zones, and plain pending pods that ask for CPU and memory.
Result<> CreateWorkload(const kube::ClientConfig& cluster, const Workload& workload,
                        std::string_view scheduler_name);

}  // namespace berth::bench

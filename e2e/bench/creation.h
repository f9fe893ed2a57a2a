#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "kube/client/client.h"
#include "kube/http/loop.h"

namespace berth::bench {

struct Creation {
  kube::Target target;
  std::string body;
};

struct Receipt {
  std::chrono::steady_clock::time_point sent;
  std::string uid;
};

// Sends one every `interval`, with as many in flight as Berth allows its Bindings, and runs `loop`
// until all are answered.
Result<std::vector<Receipt>> CreateAll(kube::Loop& loop, kube::Client& client,
                                       std::vector<Creation> creations, Duration interval = {});

}  // namespace berth::bench

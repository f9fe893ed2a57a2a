#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "kube/client/client.h"
#include "kube/http/loop.h"

namespace berth::bench {

struct Write {
  enum class Verb { kCreate, kPatch, kDelete };

  kube::Target target;
  std::string body;
  Verb verb = Verb::kCreate;
};

// With no grace, so that it needs no kubelet.
inline Write DeletionOf(kube::Target object) {
  return {std::move(object), R"({"gracePeriodSeconds":0})", Write::Verb::kDelete};
}

struct Receipt {
  std::chrono::steady_clock::time_point sent;
  std::string uid;
};

// Sends one every `interval`, with as many in flight as Berth allows its Bindings, and runs `loop`
// until all are answered.
Result<std::vector<Receipt>> SendAll(kube::Loop& loop, kube::Client& client,
                                     std::vector<Write> writes, Duration interval = {});

}  // namespace berth::bench

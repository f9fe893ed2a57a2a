#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "api/codec/pod.h"
#include "kube/client/client.h"
#include "kube/http/loop_thread.h"
#include "kube/runtime/informer.h"

namespace berth::bench {

// Notes, on a thread of its own, when the API server shows each pod of the namespace `default` as
// bound. Being an informer, it resumes a watch that the server ends, and so counts every binding
// exactly once.
class BindingLog {
 public:
  using Moment = std::chrono::steady_clock::time_point;

  struct Entry {
    std::string uid;
    Moment seen;
  };

  // Returns once it has listed the bound pods.
  static Result<std::unique_ptr<BindingLog>> Start(const kube::ClientConfig& cluster);

  size_t size() const;
  std::vector<Entry> entries() const;  // In order.

 private:
  BindingLog() = default;

  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
  kube::Loop loop_;
  std::unique_ptr<kube::Client> client_;
  std::optional<kube::Informer<api::Pod>> bound_pods_;
  std::optional<kube::LoopThread> thread_;
};

}  // namespace berth::bench

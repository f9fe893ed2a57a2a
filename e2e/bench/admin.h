#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "e2e/bench/write.h"
#include "e2e/lab/control_plane.h"

namespace berth::bench {

// A client with every right, whose calls block. Unlike kubectl it takes next to no CPU time.
class Admin {
 public:
  static Result<std::unique_ptr<Admin>> For(const lab::ControlPlane& plane);
  static Result<std::unique_ptr<Admin>> For(const kube::ClientConfig& cluster);

  Result<std::vector<Receipt>> Send(std::vector<Write> writes, Duration interval = {}) {
    return SendAll(loop_, *client_, std::move(writes), interval);
  }

  Result<std::string> Get(const kube::Target& object) { return loop_.Run(client_->Get(object)); }

  Result<> ForEach(const kube::Target& collection, const kube::Client::ItemHandler& on_item);

  // Until `is_done` holds for every object. A failure shows one that is not `what`.
  Result<> AwaitAll(const kube::Target& collection, std::string_view what,
                    const std::function<bool(codec::Value)>& is_done);

  // Without reading them. The collection must have no selector.
  Result<int64_t> Count(const kube::Target& collection);

  // Asks every few hundredths of a second, so that the wait can be timed.
  Result<> AwaitCount(const kube::Target& collection, int64_t count);

  const kube::ClientConfig& config() const { return client_->config(); }

 private:
  Admin() = default;

  kube::Loop loop_;
  std::unique_ptr<kube::Client> client_;
};

}  // namespace berth::bench

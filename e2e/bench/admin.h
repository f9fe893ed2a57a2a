#pragma once

#include <memory>
#include <string>
#include <vector>

#include "e2e/bench/creation.h"
#include "e2e/lab/control_plane.h"

namespace berth::bench {

// A client with every right, whose calls block. Unlike kubectl it takes next to no CPU time.
class Admin {
 public:
  static Result<std::unique_ptr<Admin>> For(const lab::ControlPlane& plane);
  static Result<std::unique_ptr<Admin>> For(const kube::ClientConfig& cluster);

  Result<std::vector<Receipt>> Create(std::vector<Creation> creations, Duration interval = {}) {
    return CreateAll(loop_, *client_, std::move(creations), interval);
  }

  Result<std::string> Get(const kube::Target& object) { return loop_.Run(client_->Get(object)); }

  Result<> ForEach(const kube::Target& collection, const kube::Client::ItemHandler& on_item);

  // Without reading them. The collection must have no selector.
  Result<int64_t> Count(const kube::Target& collection);

  const kube::ClientConfig& config() const { return client_->config(); }

 private:
  Admin() = default;

  kube::Loop loop_;
  std::unique_ptr<kube::Client> client_;
};

}  // namespace berth::bench

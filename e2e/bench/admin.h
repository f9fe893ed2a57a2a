#pragma once

#include <memory>
#include <string>
#include <vector>

#include "e2e/bench/binding_log.h"
#include "e2e/lab/control_plane.h"

namespace berth::bench {

// A client with every right, whose calls block. Unlike kubectl it takes next to no CPU time.
class Admin {
 public:
  struct Creation {
    kube::Target target;
    std::string body;
  };

  struct Receipt {
    BindingLog::Moment sent;
    std::string uid;
  };

  static Result<std::unique_ptr<Admin>> For(const lab::ControlPlane& plane);

  // Sends one every `interval`, with as many in flight as Berth allows its Bindings.
  Result<std::vector<Receipt>> Create(std::vector<Creation> creations, Duration interval = {});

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

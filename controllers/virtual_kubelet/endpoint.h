#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "controllers/virtual_kubelet/kubelet.h"
#include "kube/http/http_server.h"

namespace berth::virtual_kubelet {

// What the API server calls for `kubectl logs`. Like a real kubelet, it knows a caller by a
// certificate from the cluster's client authority, and asks the cluster whether that caller may
// use the node's proxy.
class Endpoint {
 public:
  using Locator = std::function<std::optional<Whereabouts>(const std::string& pod_key)>;

  Endpoint(kube::Manager& manager, Locator locate)
      : manager_(manager), locate_(std::move(locate)), tasks_(manager.loop()) {}

  Result<> Listen(const kube::HostPort& address);
  const kube::HostPort& address() const { return server_->address(); }

  // Runs until it is cancelled.
  kube::Task<> Run();

 private:
  kube::Task<> FollowClientAuthority();
  kube::Task<> Answer(kube::Exchange* exchange);
  kube::Task<Result<bool>> MayUse(kube::Subject caller, std::string node);

  kube::Manager& manager_;
  Locator locate_;
  kube::KeyPair certificate_;
  size_t unread_log_bytes_ = 0;
  std::unique_ptr<kube::HttpServer> server_;
  kube::TaskGroup tasks_;
};

}  // namespace berth::virtual_kubelet

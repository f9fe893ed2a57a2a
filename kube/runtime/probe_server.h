#pragma once

#include <functional>

#include "base/result.h"
#include "kube/http/server_thread.h"
#include "kube/runtime/metrics.h"

namespace berth::kube {

// Serves /healthz, /readyz and /metrics from its own thread, so that a busy main loop is not taken
// for a dead one.
class ProbeServer {
 public:
  // Says what is wrong, if anything. Called on the server's thread.
  using Probe = std::function<Result<>()>;

  ProbeServer(const Metrics& metrics, Probe healthy, Probe ready);
  Result<> Start(const HostPort& address);

 private:
  HttpResponse Answer(const HttpRequest& request) const;

  const Metrics& metrics_;
  Probe healthy_;
  Probe ready_;
  ServerThread server_;
};

}  // namespace berth::kube

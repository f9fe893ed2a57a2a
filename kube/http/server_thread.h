#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "kube/http/http_server.h"
#include "kube/http/loop_thread.h"

namespace berth::kube {

// A plain HTTP server on a thread of its own. Declare it after whatever its handler uses.
class ServerThread {
 public:
  Result<> Start(const HostPort& address, HttpServer::Handler handler) {
    auto server = HttpServer::Listen(loop_, {.address = address}, std::move(handler));
    if (!server) return Fail(server.error());
    server_ = std::move(*server);
    thread_.emplace(loop_, server_->Run());
    return {};
  }

  void Stop() { thread_.reset(); }

  // Only once it has started.
  const HostPort& address() const { return server_->address(); }

 private:
  Loop loop_;
  std::unique_ptr<HttpServer> server_;
  std::optional<LoopThread> thread_;
};

}  // namespace berth::kube

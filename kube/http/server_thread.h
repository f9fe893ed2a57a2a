#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "kube/http/http_server.h"
#include "kube/http/loop_thread.h"

namespace berth::kube {

// An HTTP server on a thread of its own. Declare it after whatever its handler uses.
class ServerThread {
 public:
  // With a certificate, it speaks only TLS.
  Result<> Start(const HostPort& address, HttpServer::Handler handler,
                 const std::optional<KeyPair>& certificate = std::nullopt) {
    auto server = HttpServer::Listen(loop_, {.address = address, .tls = certificate.has_value()},
                                     std::move(handler));
    if (!server) return Fail(server.error());
    if (certificate) {
      if (Result<> set = (*server)->SetCertificate(*certificate); !set) return set;
    }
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

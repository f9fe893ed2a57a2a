#include "kube/runtime/probe_server.h"

#include <spdlog/spdlog.h>

namespace berth::kube {

ProbeServer::ProbeServer(const Metrics& metrics, Probe healthy, Probe ready)
    : metrics_(metrics), healthy_(std::move(healthy)), ready_(std::move(ready)) {}

Result<> ProbeServer::Start(const HostPort& address) {
  return server_.Start(address, std::bind_front(&ProbeServer::Answer, this)).map([this] {
    spdlog::info("serving /healthz, /readyz and /metrics on {}", server_.address().ToString());
  });
}

HttpResponse ProbeServer::Answer(const HttpRequest& request) const {
  const std::string path = request.target.substr(0, request.target.find('?'));
  if (path == "/metrics") {
    return {200, {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}, metrics_.Render()};
  }
  if (path != "/healthz" && path != "/readyz") {
    return TextResponse(404, "try /healthz, /readyz or /metrics\n");
  }
  const Result<> state = path == "/healthz" ? healthy_() : ready_();
  return state ? TextResponse(200, "ok\n") : TextResponse(503, state.error().message + "\n");
}

}  // namespace berth::kube

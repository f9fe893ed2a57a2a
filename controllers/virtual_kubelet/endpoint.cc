#include "controllers/virtual_kubelet/endpoint.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include "api/codec/meta.h"
#include "api/offloading.h"
#include "base/text.h"
#include "controllers/virtual_kubelet/log_relay.h"
#include "controllers/virtual_kubelet/request.h"
#include "kube/client/api.h"

namespace berth::virtual_kubelet {
namespace {

constexpr api::Kind kAccessReviewKind{"authorization.k8s.io/v1", "SubjectAccessReview",
                                      "subjectaccessreviews", false};

// Its key never leaves this process, so there is nothing to rotate.
Result<kube::KeyPair> SelfSignedFor(const std::string& host) {
  kube::CertificateInfo info{.common_name = "berth-kubelet-authority",
                             .not_before = Now() - std::chrono::hours(1),
                             .not_after = Now() + std::chrono::days(3650)};
  const Result<kube::KeyPair> authority = kube::CreateAuthority(info);
  if (!authority) return Fail(authority.error());
  info.common_name = "berth-kubelet";
  info.hosts = {host};
  return kube::IssueCertificate(*authority, info);
}

std::string NotSupported(const PodRequest& request, const Whereabouts& where) {
  const std::string ns = where.peer ? where.peer->config().ns + "/" : "";
  return fmt::format(
      "{} is not supported on a virtual node. The pod runs as {}{} in the cluster "
      "behind {}",
      request.action, ns, where.twin_name, where.node);
}

std::string ClientAuthorityIn(codec::Value map) { return map["data"]["client-ca-file"].String(); }

}  // namespace

Result<> Endpoint::Listen(const kube::HostPort& address) {
  Result<kube::KeyPair> certificate = SelfSignedFor(address.host);
  if (!certificate) return Fail(certificate.error());
  certificate_ = std::move(*certificate);
  auto server = kube::HttpServer::Listen(
      manager_.loop(),
      {.address = address, .tls = true, .max_body_bytes = 4 << 10, .max_connections = 256},
      [this](kube::Exchange* it) { return Answer(it); });
  if (!server) return Fail(server.error());
  server_ = std::move(*server);
  return {};
}

kube::Task<> Endpoint::Run() {
  spdlog::info("serving the logs of virtual nodes on {}", address().ToString());
  tasks_.Spawn(FollowClientAuthority());
  tasks_.Spawn(server_->Run());
  co_await tasks_.Join();
}

kube::Task<> Endpoint::FollowClientAuthority() {
  const kube::Target target(api::kConfigMapKind, "kube-system",
                            "extension-apiserver-authentication");
  while (true) {
    const Result<std::string> reply = co_await manager_.client().Get(target);
    const Result<> trusted =
        kube::Decoded(reply, &ClientAuthorityIn).and_then([this](const auto& it) {
          return server_->SetCertificate(certificate_, it);
        });
    if (!trusted) {
      spdlog::warn("cannot learn who may ask for logs: {}", trusted.error().message);
    }
    const Duration pause = std::chrono::seconds(trusted ? 300 : 10);
    co_await kube::Sleep(pause);
  }
}

kube::Task<> Endpoint::Answer(kube::Exchange* exchange) {
  const std::optional<kube::Subject> caller = exchange->Caller();
  if (!caller) co_return co_await exchange->Respond(401, "a client certificate is required");
  if (!exchange->Prolong(kLongestLog)) {
    co_return co_await exchange->Respond(503, "too many streams are open");
  }
  const std::optional<PodRequest> request = PodRequest::Parse(exchange->request().target);
  if (!request) co_return co_await exchange->Respond(404, "a virtual node serves only logs");

  // Only who may use every node is told that a pod is on none.
  const std::optional<Whereabouts> where = locate_(request->pod_key);
  const std::string node = where ? where->node : "";
  const Result<bool> allowed = co_await MayUse(*caller, node);
  if (!allowed) co_return co_await exchange->Respond(500, "the caller's rights cannot be checked");
  if (!*allowed) {
    const std::string refusal = Quote(caller->common_name) + " may not get nodes/proxy";
    co_return co_await exchange->Respond(403, refusal);
  }

  if (!where) {
    co_await exchange->Respond(400, "the pod has not been sent to the peer");
  } else if (request->action != "logs") {
    co_await exchange->Respond(400, NotSupported(*request, *where));
  } else if (!where->peer) {
    co_await exchange->Respond(400, "the peer that runs the pod is not ready");
  } else {
    const kube::ClientConfig peer = where->peer->config();
    co_await RelayLog(&manager_.loop(), peer, where->twin_name, request->log_query, exchange,
                      &unread_log_bytes_);
  }
}

kube::Task<Result<bool>> Endpoint::MayUse(kube::Subject caller, std::string node) {
  caller.organizations.emplace_back("system:authenticated");
  const std::string review = codec::Dump(
      {{"spec",
        {{"user", caller.common_name},
         {"groups", caller.organizations},
         {"resourceAttributes",
          {{"verb", "get"}, {"resource", "nodes"}, {"subresource", "proxy"}, {"name", node}}}}}});
  const Result<std::string> reply = co_await manager_.client().Create(kAccessReviewKind, review);
  co_return kube::Decoded(reply,
                          [](codec::Value answer) { return answer["status"]["allowed"].Bool(); });
}

}  // namespace berth::virtual_kubelet

#include "controllers/virtual_kubelet/endpoint.h"

#include <ranges>

#include <spdlog/spdlog.h>

#include "api/offer.h"
#include "api/offloading.h"
#include "controllers/virtual_kubelet/log_relay.h"
#include "controllers/virtual_kubelet/stream_relay.h"
#include "controllers/virtual_kubelet/usage_query.h"
#include "kube/client/api.h"

namespace berth::virtual_kubelet {
namespace {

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

std::string ClientAuthorityIn(codec::Value map) { return map["data"]["client-ca-file"].String(); }

// Counts a stream for as long as it lives.
class OpenStream {
 public:
  OpenStream(kube::Metrics& metrics, const std::string& subresource)
      : gauge_(metrics.Gauge("berth_kubelet_streams", "Open logs and streams of offloaded pods.",
                             {{"subresource", subresource}})) {
    gauge_.Increment();
  }
  ~OpenStream() { gauge_.Decrement(); }
  OpenStream(const OpenStream&) = delete;
  OpenStream& operator=(const OpenStream&) = delete;

 private:
  prometheus::Gauge& gauge_;
};

}  // namespace

Endpoint::Endpoint(kube::Manager& manager, const Running& kubelets, Signer signer)
    : manager_(manager),
      kubelets_(kubelets),
      access_(manager.client()),
      expiry_gauge_(manager.metrics().Gauge(
          "berth_kubelet_certificate_expiry_timestamp_seconds",
          "When the kubelet endpoint's certificate ends, or 0 while it is self-signed.")),
      tasks_(manager.loop()) {
  if (signer.name.empty()) return;
  renewer_.emplace(manager.client(), std::move(signer),
                   std::bind_front(&Endpoint::UseSigned, this));
}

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
  spdlog::info("serving the kubelet endpoint of virtual nodes on {}", address().ToString());
  tasks_.Spawn(FollowClientAuthority());
  if (renewer_) tasks_.Spawn(renewer_->Run(address().host));
  tasks_.Spawn(server_->Run());
  co_await tasks_.Join();
}

kube::Task<> Endpoint::FollowClientAuthority() {
  const kube::Target target(api::kConfigMapKind, "kube-system",
                            "extension-apiserver-authentication");
  while (true) {
    const Result<std::string> reply = co_await manager_.client().Get(target);
    const Result<std::string> authority = kube::Decoded(reply, &ClientAuthorityIn);
    const Result<> trusted =
        authority ? server_->SetCertificate(certificate_, *authority) : Fail(authority.error());
    if (trusted) {
      client_authority_ = *authority;
    } else {
      spdlog::warn("cannot learn who may call the kubelet endpoint: {}", trusted.error().message);
    }
    const Duration pause = std::chrono::seconds(trusted ? 300 : 10);
    co_await kube::Sleep(pause);
  }
}

Result<> Endpoint::UseSigned(const kube::KeyPair& certificate, Time expiry) {
  if (!client_authority_.empty()) {
    if (Result<> set = server_->SetCertificate(certificate, client_authority_); !set) return set;
  }
  certificate_ = certificate;
  expiry_gauge_.Set(Seconds(expiry.time_since_epoch()));
  return {};
}

kube::Task<> Endpoint::Answer(kube::Exchange* exchange) {
  const std::string& target = exchange->request().target;
  if (const std::optional<std::string> node = NodeOfMetricsRequest(target)) {
    const Result<> admitted = co_await AdmitScraper(exchange, *node);
    if (!admitted) {
      co_return co_await exchange->Respond(admitted.error().code, admitted.error().message);
    }
    const Result<std::string> text = co_await Measure(*node);
    if (text) co_return co_await exchange->Respond(200, *text);
    co_return co_await exchange->Respond(text.error().code, text.error().message);
  }

  const std::optional<kube::Subject> subject = exchange->Caller();
  if (!subject) co_return co_await exchange->Respond(401, "a client certificate is required");
  const std::optional<PodRequest> request = PodRequest::Parse(target);
  if (!request) co_return co_await exchange->Respond(404, "a virtual node does not serve that");
  if (!exchange->Prolong(kLongestLog)) {
    co_return co_await exchange->Respond(503, "too many streams are open");
  }
  const Caller caller = Caller::Named(*subject);
  co_await AnswerForPod(exchange, caller, *request);
}

kube::Task<> Endpoint::AnswerForPod(kube::Exchange* exchange, Caller caller, PodRequest request) {
  // Only who may use every node is told that a pod is on none.
  const std::optional<Whereabouts> where = Locate(request.pod_key);
  const std::string node = where ? where->node : "";
  // Not by the method: a WebSocket opens with GET, and can do all that a POST can.
  const bool is_log = request.subresource == "log";
  const std::string verb = is_log ? "get" : "create";
  const Result<> allowed = co_await access_.Authorize(caller, verb, "proxy", node);
  if (!allowed) co_return co_await exchange->Respond(allowed.error().code, allowed.error().message);
  if (!where) co_return co_await exchange->Respond(400, "the pod has not been sent to the peer");
  if (!where->peer) {
    co_return co_await exchange->Respond(400, "the peer that runs the pod is not ready");
  }

  const OpenStream counted(manager_.metrics(), request.subresource);
  const kube::ClientConfig peer = where->peer->config();
  if (is_log) {
    co_await RelayLog(&manager_.loop(), peer, where->twin_name, request.query, exchange,
                      &unread_log_bytes_);
  } else {
    co_await RelayStream(&manager_.loop(), peer, where->twin_name, request, exchange);
  }
}

// A token is good for metrics alone.
kube::Task<Result<>> Endpoint::AdmitScraper(kube::Exchange* exchange, std::string node) {
  constexpr std::string_view kBearer = "Bearer ";
  const std::string_view header = kube::HeaderOf(exchange->request().headers, "authorization");
  Result<Caller> caller = Fail(Error{"a client certificate or a token is required", 401});
  if (const std::optional<kube::Subject> subject = exchange->Caller()) {
    caller = Caller::Named(*subject);
  } else if (header.starts_with(kBearer)) {
    const std::string token(header.substr(kBearer.size()));
    caller = co_await access_.Authenticate(token);
  }
  if (!caller) co_return Fail(caller.error());
  co_return co_await access_.Authorize(*caller, "get", "metrics", node);
}

kube::Task<Result<std::string>> Endpoint::Measure(std::string node) {
  std::erase_if(meters_, [this](const auto& it) { return KubeletOf(it.first) == nullptr; });
  const Kubelet* kubelet = KubeletOf(node);
  if (kubelet == nullptr) co_return Fail(Error{"there is no such virtual node", 404});

  const ResourceMeter::Pods pods = kubelet->LivePods();
  Result<std::vector<TwinUsage>> usage;
  if (!pods.empty()) usage = co_await QueryUsage(&manager_.loop(), kubelet->peer());
  if (!usage) co_return Fail(Error{usage.error().message, 503});
  co_return meters_[node].Read(pods, *usage, Now());
}

std::optional<Whereabouts> Endpoint::Locate(const std::string& pod_key) const {
  for (const auto& kubelet : kubelets_ | std::views::values) {
    if (std::optional<Whereabouts> found = kubelet->Locate(pod_key)) return found;
  }
  return {};
}

const Kubelet* Endpoint::KubeletOf(const std::string& node) const {
  for (const auto& [cluster_id, kubelet] : kubelets_) {
    if (api::VirtualNodeName(cluster_id) == node) return kubelet.get();
  }
  return nullptr;
}

}  // namespace berth::virtual_kubelet

#include "controllers/virtual_kubelet/stream_relay.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "controllers/virtual_kubelet/twin_call.h"
#include "kube/client/client.h"
#include "kube/http/splice.h"

namespace berth::virtual_kubelet {
namespace {

constexpr kube::HttpLimits kHandshakeLimits{.max_bytes = 64 << 10};

bool AsksForAStream(const kube::HttpRequest& request) {
  std::string protocol(kube::HeaderOf(request.headers, "upgrade"));
  std::ranges::transform(protocol, protocol.begin(),
                         [](unsigned char c) { return std::tolower(c); });
  return (request.method == "GET" || request.method == "POST") &&
         (protocol == "spdy/3.1" || protocol == "websocket");
}

// A browser can set no header, and so sends its token for the home cluster as a protocol.
std::string WithoutTokens(std::string_view protocols) {
  std::vector<std::string> kept;
  for (const std::string_view protocol : Split(protocols, ',')) {
    if (!Trim(protocol).starts_with("base64url.bearer.")) kept.emplace_back(Trim(protocol));
  }
  return Join(kept, ", ");
}

// Those by which the two ends agree on a protocol. No other may pass, in either direction.
kube::HttpHeaders HandshakeHeaders(const kube::HttpHeaders& received) {
  kube::HttpHeaders passed = {{"Connection", "Upgrade"}};
  passed.emplace_back("Upgrade", kube::HeaderOf(received, "upgrade"));
  for (const auto& [name, value] : received) {
    if (name != "x-stream-protocol-version" && !name.starts_with("sec-websocket-")) continue;
    std::string safe = name == "sec-websocket-protocol" ? WithoutTokens(value) : value;
    if (!safe.empty()) passed.emplace_back(name, std::move(safe));
  }
  return passed;
}

// Never the peer's own status, save 403: the caller might follow a redirect, or take a 401 as its
// own.
kube::HttpResponse ExplainRefusal(const kube::HttpResponse& refusal, std::string_view subresource) {
  if (refusal.status != kube::kForbidden) return kube::TextResponse(400, DescribeRefusal(refusal));
  return kube::TextResponse(
      kube::kForbidden,
      fmt::format("the provider does not allow {}: it has switched that off, or must run `berth "
                  "peer` again to grant it ({})",
                  subresource, DescribeRefusal(refusal)));
}

}  // namespace

kube::Task<> RelayStream(kube::Loop* loop, kube::ClientConfig peer, std::string twin_name,
                         PodRequest request, kube::Exchange* exchange) {
  const kube::HttpRequest& asked = exchange->request();
  if (!AsksForAStream(asked)) {
    co_return co_await exchange->Respond(400, "an upgrade to SPDY/3.1 or WebSocket is required");
  }
  Result<TwinCall> call = TwinCall::To(peer, twin_name, request.subresource, request.query);
  if (!call) co_return co_await exchange->Respond(500, call.error().message);
  call->request.method = asked.method;
  std::ranges::move(HandshakeHeaders(asked.headers), std::back_inserter(call->request.headers));

  const kube::HttpLimits limits = kHandshakeLimits;
  const auto answer = co_await call->http->Upgrade(&call->request, limits);
  if (!answer) co_return co_await exchange->Respond(502, "the connection to the peer failed");
  if (!answer->connection) {
    kube::HttpResponse refusal = ExplainRefusal(answer->response, request.subresource);
    co_return co_await exchange->Respond(std::move(refusal));
  }

  kube::HttpHeaders agreed = HandshakeHeaders(answer->response.headers);
  const Result<kube::Connection*> caller = co_await exchange->SwitchProtocols(std::move(agreed));
  const kube::SpliceLimits patience;
  if (caller) co_await kube::Splice(loop, *caller, answer->connection.get(), patience);
}

}  // namespace berth::virtual_kubelet

#include "controllers/virtual_kubelet/twin_call.h"

#include "api/codec/value.h"
#include "base/text.h"

namespace berth::virtual_kubelet {

Result<TwinCall> TwinCall::To(const kube::ClientConfig& peer, std::string_view twin_name,
                              std::string_view subresource, std::string_view query) {
  auto http = kube::HttpClient::Create(peer.endpoint);
  if (!http || !(*http)->SetCertificate(peer.user.certificate)) {
    return Fail("the peer's kubeconfig cannot be used");
  }
  TwinCall call{.http = std::move(*http)};
  call.request.target = fmt::format("/api/v1/namespaces/{}/pods/{}/{}?{}", kube::EscapeUrl(peer.ns),
                                    kube::EscapeUrl(twin_name), subresource, query);
  call.request.headers.emplace_back("User-Agent", "berth");
  if (!peer.user.token.empty()) {
    call.request.headers.emplace_back("Authorization", "Bearer " + peer.user.token);
  }
  return call;
}

std::string DescribeRefusal(const kube::HttpResponse& response) {
  codec::Document document;
  const Result<codec::Value> status = document.Parse(response.body);
  std::string_view reason = status ? (*status)["message"].View() : "";
  // The peer's API server passes on its kubelet's refusal of a stream as it is.
  if (!status && kube::HeaderOf(response.headers, "content-type").starts_with("text/plain")) {
    reason = Trim(response.body);
  }
  return fmt::format("the peer answers with HTTP status {}: {}", response.status,
                     Printable(Truncate(reason, 1024)));
}

}  // namespace berth::virtual_kubelet

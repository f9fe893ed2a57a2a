#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "kube/client/config.h"
#include "kube/http/http_client.h"

namespace berth::virtual_kubelet {

// A request for a twin's subresource, with a client of its own: it may last for hours, and must
// neither hold up the peer's Client nor end when that is replaced.
struct TwinCall {
  std::unique_ptr<kube::HttpClient> http;
  kube::HttpRequest request;

  // `query` is escaped.
  static Result<TwinCall> To(const kube::ClientConfig& peer, std::string_view twin_name,
                             std::string_view subresource, std::string_view query);
};

// The peer's status and reason, fit to show in a terminal.
std::string DescribeRefusal(const kube::HttpResponse& response);

}  // namespace berth::virtual_kubelet

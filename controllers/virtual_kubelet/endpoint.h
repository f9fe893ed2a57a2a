#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "controllers/virtual_kubelet/access.h"
#include "controllers/virtual_kubelet/certificate_renewer.h"
#include "controllers/virtual_kubelet/kubelet.h"
#include "controllers/virtual_kubelet/request.h"
#include "controllers/virtual_kubelet/resource_meter.h"
#include "kube/http/http_server.h"

namespace berth::virtual_kubelet {

// What the API server calls for logs, exec, attach and port-forward, and metrics-server for
// resource metrics. Like a real kubelet, it asks the cluster what a caller may do to the node.
class Endpoint {
 public:
  using Running = std::map<std::string, std::shared_ptr<Kubelet>>;  // By cluster id.

  Endpoint(kube::Manager& manager, const Running& kubelets, Signer signer);

  Result<> Listen(const kube::HostPort& address);
  const kube::HostPort& address() const { return server_->address(); }

  // Runs until it is cancelled.
  kube::Task<> Run();

 private:
  kube::Task<> FollowClientAuthority();
  Result<> UseSigned(const kube::KeyPair& certificate, Time expiry);

  kube::Task<> Answer(kube::Exchange* exchange);
  kube::Task<> AnswerForPod(kube::Exchange* exchange, Caller caller, PodRequest request);
  kube::Task<Result<>> AdmitScraper(kube::Exchange* exchange, std::string node);
  kube::Task<Result<std::string>> Measure(std::string node);
  std::optional<Whereabouts> Locate(const std::string& pod_key) const;
  const Kubelet* KubeletOf(const std::string& node) const;

  kube::Manager& manager_;
  const Running& kubelets_;
  AccessReviewer access_;
  std::optional<CertificateRenewer> renewer_;
  kube::KeyPair certificate_;
  std::string client_authority_;  // Until it is known, no connection is taken.
  prometheus::Gauge& expiry_gauge_;
  std::map<std::string, ResourceMeter> meters_;  // By node.
  size_t unread_log_bytes_ = 0;
  std::unique_ptr<kube::HttpServer> server_;
  kube::TaskGroup tasks_;
};

}  // namespace berth::virtual_kubelet

#pragma once

#include <map>
#include <memory>
#include <string>

#include "controllers/virtual_kubelet/kubelet.h"
#include "controllers/virtual_kubelet/signer.h"
#include "kube/http/url.h"

namespace berth::virtual_kubelet {

class Endpoint;

// The kubelets of all virtual nodes, and the one endpoint that answers for them.
class Kubelets {
 public:
  Kubelets(kube::Manager& manager, journal::Sink& sink);
  ~Kubelets();

  // Before Run. The host must be an address at which the API server reaches this replica.
  Result<> Listen(const kube::HostPort& address, Signer signer);
  kube::HostPort address() const;  // Empty if it doesn't listen.

  // Runs until it is cancelled.
  kube::Task<> Run();

  Kubelet& Start(const std::string& cluster_id);  // Or the one that runs.
  Kubelet* Find(const std::string& cluster_id);
  void Stop(const std::string& cluster_id);

 private:
  template <typename T>
  void FollowNetwork();
  kube::Task<> KeepAccounts();

  kube::Manager& manager_;
  journal::Sink& journal_;
  kube::Informer<api::Namespace>& namespaces_;
  scheduler::Catalog network_;
  std::map<std::string, std::shared_ptr<Kubelet>> running_;
  std::unique_ptr<Endpoint> endpoint_;
  kube::TaskGroup tasks_;
};

}  // namespace berth::virtual_kubelet

#include "controllers/virtual_kubelet/kubelets.h"

#include <ranges>

#include "api/offloading.h"
#include "controllers/virtual_kubelet/endpoint.h"

namespace berth::virtual_kubelet {

template <typename T>
void Kubelets::FollowNetwork() {
  manager_.Shared<T>().OnChange([this](const auto& old, const auto& now) {
    if (now) {
      network_.Set(now);
    } else {
      network_.Remove(*old);
    }
    if (old && now && old->selector == now->selector) return;
    for (const auto& kubelet : running_ | std::views::values) {
      kubelet->OnNetworkChange((now ? now : old)->meta.ns);
    }
  });
}

Kubelets::Kubelets(kube::Manager& manager, journal::Sink& sink)
    : manager_(manager),
      journal_(sink),
      namespaces_(manager.Shared<api::Namespace>()),
      tasks_(manager.loop()) {
  FollowNetwork<api::Service>();
  FollowNetwork<api::NetworkPolicy>();
}

Kubelets::~Kubelets() = default;

Result<> Kubelets::Listen(const kube::HostPort& address, Signer signer) {
  endpoint_ = std::make_unique<Endpoint>(manager_, running_, std::move(signer));
  return endpoint_->Listen(address);
}

kube::HostPort Kubelets::address() const {
  return endpoint_ ? endpoint_->address() : kube::HostPort();
}

kube::Task<> Kubelets::Run() {
  tasks_.Spawn(KeepAccounts());
  if (endpoint_) tasks_.Spawn(endpoint_->Run());
  co_await tasks_.Join();
}

Kubelet& Kubelets::Start(const std::string& cluster_id) {
  std::shared_ptr<Kubelet>& kubelet = running_[cluster_id];
  if (!kubelet) {
    const auto system = namespaces_.Find("kube-system");
    kubelet = std::make_shared<Kubelet>(manager_, journal_, network_, cluster_id,
                                        api::Origin(system ? system->meta.uid : "", cluster_id));
    tasks_.Spawn(Kubelet::Run(kubelet));
  }
  return *kubelet;
}

Kubelet* Kubelets::Find(const std::string& cluster_id) {
  const auto* kubelet = api::Find(running_, cluster_id);
  return kubelet != nullptr ? kubelet->get() : nullptr;
}

void Kubelets::Stop(const std::string& cluster_id) {
  if (const auto entry = running_.extract(cluster_id)) entry.mapped()->Stop();
}

kube::Task<> Kubelets::KeepAccounts() {
  while (true) {
    co_await kube::Sleep(std::chrono::seconds(1));
    for (const auto& kubelet : running_ | std::views::values) kubelet->Account(Now());
  }
}

}  // namespace berth::virtual_kubelet

#include "e2e/bench/offers/testbed.h"

#include <future>

#include "api/offer.h"
#include "api/offloading.h"
#include "api/workload.h"
#include "e2e/bench/offers/manifests.h"
#include "e2e/lab/steps.h"

namespace berth::bench::offers {
namespace {

constexpr int kPodsPerNode = 100;
constexpr std::string_view kOfferNamespace = "berth-system";  // Where no approval is needed.

constexpr std::string_view kConsumerAccount = R"(
apiVersion: v1
kind: ServiceAccount
metadata: {name: consumer, namespace: default}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: consumer}
rules:
- apiGroups: [""]
  resources: [pods, configmaps, secrets]
  verbs: [get, list, watch, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: consumer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: consumer}
subjects: [{kind: ServiceAccount, name: consumer, namespace: default}]
)";

}  // namespace

Result<Testbed> Testbed::Start(int provider_pods) {
  const lab::Site::Options consumer{
      .control_plane = {.controller_manager = true, .name = "consumer"}, .berth = true};
  const lab::Site::Options provider{.control_plane = {.scheduler = true, .name = "provider"},
                                    .node_count = provider_pods / kPodsPerNode + 1};
  auto starting_provider = std::async(std::launch::async, Cluster::Start, provider);

  Testbed testbed;
  Result<> started = lab::Keep(Cluster::Start(consumer), testbed.consumer_);
  if (started) started = lab::Keep(starting_provider.get(), testbed.provider_);
  if (started) started = testbed.AdmitConsumer();
  if (!started) return Fail(started.error());
  return testbed;
}

Result<> Testbed::AdmitConsumer() {
  const lab::ControlPlane& plane = *provider_->site().cluster;
  Result<> applied = lab::Succeeded(plane.kubectl().Apply(kConsumerAccount));
  if (!applied) return applied;
  return lab::Keep(plane.ServiceAccountToken("default", "consumer"), consumer_token_);
}

Result<std::vector<std::string>> Testbed::AddPeers(int count) {
  std::vector<std::string> peers;
  std::vector<std::string> namespaces;
  std::vector<std::string> secrets;
  for (int i = 0; i < count; ++i) {
    const std::string& peer = peers.emplace_back(fmt::format("peer-{}", ++peers_added_));
    namespaces.push_back(NamespaceManifest(peer));
    secrets.push_back(
        SecretManifest(peer, provider_->site().cluster->KubeconfigWith(consumer_token_, peer)));
  }
  Result<> added = provider_->Create(api::Namespace::kKind, namespaces);
  if (added) added = consumer_->Create({api::kSecretKind, kOfferNamespace}, secrets);
  return added.map([&] { return peers; });
}

Result<> Testbed::CreateOffers(const std::vector<std::string>& peers, int pods_each) {
  std::vector<std::string> offers;
  offers.reserve(peers.size());
  for (const std::string& peer : peers) offers.push_back(OfferManifest(peer, pods_each));
  return consumer_->Create({api::ResourceOffer::kKind, kOfferNamespace}, offers);
}

Result<> Testbed::Reset() {
  if (peers_added_ == 0) return {};
  lab::Site& site = consumer_->site();
  // In one request: kubectl would otherwise delete them one by one, at its own slow rate.
  const std::string all_offers =
      kube::Target(api::ResourceOffer::kKind, kOfferNamespace).ToString().value();
  Result<> reset = lab::Succeeded(site.cluster->kubectl()({"delete", "--raw", all_offers}));
  if (reset) reset = consumer_->AwaitNoVirtualNodes();
  if (!reset) return reset;
  site.berth.reset();
  return lab::Keep(lab::Berth::Start(*site.cluster), site.berth);
}

}  // namespace berth::bench::offers

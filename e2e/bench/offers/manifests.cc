#include "e2e/bench/offers/manifests.h"

#include <fmt/core.h>

#include "api/time.h"
#include "kube/http/base64.h"

namespace berth::bench::offers {

std::string NamespaceManifest(std::string_view name) {
  return fmt::format(R"({{"metadata": {{"name": "{}"}}}})", name);
}

std::string OffloadingNamespaceManifest(std::string_view name) {
  return fmt::format(
      R"({{"metadata": {{"name": "{}", "labels": {{"berth.dev/offload": "true"}}}}}})", name);
}

std::string SecretManifest(std::string_view peer, std::string_view kubeconfig) {
  return fmt::format(R"({{"metadata": {{"name": "{}"}}, "data": {{"kubeconfig": "{}"}}}})", peer,
                     kube::EncodeBase64(kubeconfig));
}

std::string OfferManifest(std::string_view peer, int pods) {
  constexpr std::string_view kOffer = R"({{
    "apiVersion": "sharing.liqo.io/v1alpha1", "kind": "ResourceOffer",
    "metadata": {{"name": "{0}"}},
    "spec": {{
      "clusterId": "{0}", "kubeConfigRef": {{"name": "{0}"}},
      "resourceQuota": {{"hard": {{"cpu": "{1}", "memory": "{1}Gi", "pods": "{1}"}}}},
      "prices": {{"cpu": "1"}},
      "timestamp": "{2}", "timeToLive": "{3}"}}}})";
  return fmt::format(kOffer, peer, pods, api::FormatTime(Now()),
                     api::FormatTime(Now() + std::chrono::hours(1)));
}

// Has what the webhook would add, since a busy API server may skip that and strand the pod.
std::string PodManifest(int number) {
  constexpr std::string_view kPod = R"({{
    "metadata": {{"name": "pod-{}", "labels": {{"app": "bench"}}}},
    "spec": {{
      "schedulerName": "berth",
      "tolerations": [{{"key": "virtual-node.liqo.io/not-allowed", "operator": "Exists"}}],
      "containers": [{{
        "name": "app", "image": "app",
        "resources": {{"requests": {{"cpu": "10m", "memory": "100Mi"}}}}}}]}}}})";
  return fmt::format(kPod, number);
}

}  // namespace berth::bench::offers

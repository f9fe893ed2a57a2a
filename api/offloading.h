#pragma once

// The names by which the parts of offloading know each other's work.

#include <cstdint>
#include <string>
#include <string_view>

#include "api/meta.h"

namespace berth::api {

// On a namespace, the label that opts in. On a pod, an annotation: "Never" or "Always".
inline constexpr std::string_view kOffloadKey = "berth.dev/offload";
inline constexpr std::string_view kLiqoOffloadKey = "liqo.io/enabled";

// Whether the pod is to leave even though it means something else there.
inline bool PodAlwaysOffloads(const StringMap& annotations) {
  return Get(annotations, kOffloadKey) == "Always";
}

// A misspelt "Never" must not send a pod's Secrets abroad, so any unknown value opts out.
inline bool PodOptsOut(const StringMap& annotations) {
  const std::string* choice = Find(annotations, kOffloadKey);
  return choice != nullptr && *choice != "true" && !PodAlwaysOffloads(annotations);
}

// On a pod that cannot travel: why not, as far as admission can tell from the pod alone.
inline constexpr std::string_view kStaysHomeKey = "berth.dev/stays-home";

inline constexpr std::string_view kNodeTypeLabel = "liqo.io/type";
inline constexpr std::string_view kVirtualNodeType = "virtual-node";
inline constexpr std::string_view kVirtualNodeTaint = "virtual-node.liqo.io/not-allowed";

// Labels of a twin: "true", which node of which cluster it came from, and which namespace.
inline constexpr std::string_view kTwinLabel = "berth.dev/twin";
inline constexpr std::string_view kOriginLabel = "berth.dev/origin";
inline constexpr std::string_view kHomeNamespaceLabel = "berth.dev/home-namespace";

// On a virtual node whose offer has ended while pods run: a taint, and an annotation with the time.
inline constexpr std::string_view kOfferEndedKey = "berth.dev/offer-ended";

// On a home pod. It is the same for those whose twins share a node.
inline constexpr std::string_view kRemoteNodeKey = "berth.dev/remote-node";

// With "now", the annotation of an offer whose pods get no time to finish when it ends.
inline constexpr std::string_view kDrainKey = "berth.dev/drain";

// Where the one endpoint of all virtual nodes has the resource metrics of this one.
inline std::string ResourceMetricsPathOf(const std::string& node) {
  return "/nodes/" + node + "/metrics/resource";
}

// In the twins' namespace, the NetworkPolicy that lets nothing in.
inline constexpr const char* kIsolationPolicy = "berth-isolation";

inline constexpr Kind kSecretKind{"v1", "Secret", "secrets"};
inline constexpr Kind kConfigMapKind{"v1", "ConfigMap", "configmaps"};

bool NamespaceOffloads(const StringMap& labels);

// Whether the webhook gives Berth its new pods, if they name the stock scheduler.
bool NamespaceSendsPodsToBerth(const StringMap& labels);

// The value of kOriginLabel. A cluster goes by the UID of its namespace kube-system.
std::string Origin(std::string_view home_uid, std::string_view cluster_id);

// The same in every release, but not proof against forgery. Digest is its sixteen hexadecimal
// digits.
uint64_t Checksum(std::string_view text);
std::string Digest(std::string_view text);

}  // namespace berth::api

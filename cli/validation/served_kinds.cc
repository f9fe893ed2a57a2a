#include "cli/validation/served_kinds.h"

#include <algorithm>
#include <array>

#include "api/codec/custom_kinds.h"
#include "base/text.h"

namespace berth::cli {
namespace {

// Each of these versions with all of its kinds. The first that has a kind is the one to suggest.
constexpr auto kBuiltInKinds = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"v1",
     "Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume "
     "PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service "
     "ServiceAccount"},
    {"apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"},
    {"autoscaling/v2", "HorizontalPodAutoscaler"},
    {"autoscaling/v1", "HorizontalPodAutoscaler"},
    {"batch/v1", "CronJob Job"},
    {"networking.k8s.io/v1", "IPAddress Ingress IngressClass NetworkPolicy ServiceCIDR"},
    {"node.k8s.io/v1", "RuntimeClass"},
    {"policy/v1", "Eviction PodDisruptionBudget"},
    {"scheduling.k8s.io/v1", "PriorityClass"},
    {"storage.k8s.io/v1",
     "CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment VolumeAttributesClass"},
});

std::vector<api::Kind> ListServedKinds() {
  std::vector<api::Kind> kinds;
  for (const auto& [api_version, names] : kBuiltInKinds) {
    for (const std::string_view name : Split(names, ' ')) kinds.push_back({api_version, name});
  }
  for (const api::Kind& kind : codec::CustomKinds()) kinds.push_back(kind);
  return kinds;
}

std::string_view ApiGroup(std::string_view api_version) {
  return api_version.substr(0, api_version.find('/'));
}

// A group is in lower case and comes with a version, and only a built-in one has no dot.
bool MayBeOfAnotherProject(std::string_view api_version) {
  const std::string_view group = ApiGroup(api_version);
  const auto is_in_it = [&](const api::Kind& ours) { return ApiGroup(ours.api_version) == group; };
  return std::ranges::none_of(codec::CustomKinds(), is_in_it) && group != api_version &&
         group.find('.') != std::string_view::npos && !api::CheckDnsSubdomain(group);
}

// Kubernetes' newer kinds start in alpha and beta versions of its groups, which may be switched on.
bool MayBeInPreview(std::string_view api_version, std::string_view kind) {
  if (api_version.starts_with("storage.k8s.io/") && kind == "VolumeAttributesClass") return true;
  return api_version.starts_with("networking.k8s.io/") &&
         (kind == "IPAddress" || kind == "ServiceCIDR");
}

}  // namespace

void CheckKindIsServed(codec::Value object) {
  static const std::vector<api::Kind> kServed = ListServedKinds();
  const std::string_view api_version = object["apiVersion"].View();
  const std::string_view kind = object["kind"].View();
  std::vector<std::string_view> siblings;
  for (const api::Kind& served : kServed) {
    if (served.api_version == api_version) siblings.push_back(served.name);
  }
  if (std::ranges::count(siblings, kind) > 0 || MayBeInPreview(api_version, kind)) return;

  const auto namesake = std::ranges::find(kServed, kind, &api::Kind::name);
  const bool is_known = namesake != kServed.end();
  const bool is_in_its_group = is_known && ApiGroup(namesake->api_version) == ApiGroup(api_version);
  if (siblings.empty() && !is_in_its_group && MayBeOfAnotherProject(api_version)) return;

  if (is_known) {
    object["apiVersion"].Invalid(fmt::format("must be {}", namesake->api_version));
  } else if (siblings.empty()) {
    object["apiVersion"].Invalid("no cluster serves that group and version");
  } else {
    object["kind"].Reject(
        fmt::format("Unsupported value: {}: {}", Quote(kind), Suggest(kind, siblings)));
  }
}

}  // namespace berth::cli

#include "api/codec/shield_pod.h"

#include <nlohmann/json.hpp>

#include "api/codec/admissible_selector.h"
#include "api/codec/meta.h"
#include "api/codec/placement.h"
#include "base/text.h"

namespace berth::codec {
namespace {

using api::ShieldPod;

constexpr std::array<std::string_view, 3> kRoleNames = {"shield", "marker", "pending"};
constexpr std::string_view kSlotKey = "berth.dev/slot";
constexpr std::string_view kNodeKey = "berth.dev/node";
constexpr std::string_view kForPodKey = "berth.dev/pod";
constexpr std::string_view kDomainKey = "berth.dev/domain";

// Kubernetes' own, which is built for every platform that has a kubelet.
constexpr std::string_view kPauseImage = "registry.k8s.io/pause:3.10";

#if defined(__aarch64__)
constexpr std::string_view kOwnArchitecture = "arm64";
#elif defined(__x86_64__)
constexpr std::string_view kOwnArchitecture = "amd64";
#else
constexpr std::string_view kOwnArchitecture;
#endif

bool CanRunBerth(const ShieldPod::Platform& node) {
  return (node.os.empty() || node.os == "linux") &&
         (node.arch.empty() || node.arch == kOwnArchitecture);
}

nlohmann::json EncodeShieldPodMeta(const ShieldPod& shield_pod, const api::OwnDeployment* berth) {
  nlohmann::json meta = {
      {"name", shield_pod.meta.name},
      {"labels",
       {{ShieldPod::kShieldLabel, kRoleNames[static_cast<size_t>(shield_pod.role)]},
        {ShieldPod::kGroupLabel, api::ShieldGroupOf(shield_pod.reservation + shield_pod.pod)}}},
      {"annotations",
       {{kSlotKey, std::to_string(shield_pod.slot)},
        {kNodeKey, shield_pod.node},
        {"cluster-autoscaler.kubernetes.io/safe-to-evict", "false"},
        {api::kDoNotDisruptKey, "true"}}}};
  for (const auto& [key, value] : {std::pair(ShieldPod::kReservationKey, shield_pod.reservation),
                                   {kForPodKey, shield_pod.pod},
                                   {kDomainKey, shield_pod.domain}}) {
    if (!value.empty()) meta["annotations"][key] = value;
  }
  // `kubectl drain` refuses a pod without a controller.
  if (berth != nullptr) {
    meta["ownerReferences"].push_back({{"apiVersion", api::OwnDeployment::kKind.api_version},
                                       {"kind", api::OwnDeployment::kKind.name},
                                       {"name", berth->meta.name},
                                       {"uid", berth->meta.uid},
                                       {"controller", true}});
  }
  return meta;
}

// A LimitRange fills in whatever is left out, so nothing is. Devices and huge pages need a limit
// that equals the request. The others leave the process room to live, and keep the pod out of the
// Guaranteed class, for which a kubelet may set whole cores aside.
nlohmann::json EncodeShieldPodResources(const api::Resources& size) {
  const api::Resources leeway = {
      {api::kCpu, 100}, {api::kMemory, 128 << 20}, {api::kEphemeralStorage, 64 << 20}};
  api::ResourceList requests = size.ToList();
  for (const auto& [name, amount] : leeway) requests.try_emplace(name);
  api::Resources limits = size;
  limits += leeway;
  return {{"requests", Encode(requests)}, {"limits", Encode(limits.ToList())}};
}

// The API server refuses Linux's fields in a pod for Windows.
nlohmann::json EncodeShieldSecurity(bool on_windows) {
  if (on_windows) {
    return {{"runAsNonRoot", true}, {"windowsOptions", {{"runAsUserName", "ContainerUser"}}}};
  }
  return {{"runAsNonRoot", true},
          {"runAsUser", 65532},
          {"allowPrivilegeEscalation", false},
          {"readOnlyRootFilesystem", true},
          {"seccompProfile", {{"type", "RuntimeDefault"}}},
          {"capabilities", {{"drop", {"ALL"}}}}};
}

Result<nlohmann::json> EncodeShieldPodContainer(const ShieldPod& shield_pod,
                                                const ShieldImage& image) {
  nlohmann::json container = {
      {"name", "pause"},
      {"image", image.chosen.empty() ? kPauseImage : image.chosen},
      {"imagePullPolicy", "IfNotPresent"},
      {"resources", EncodeShieldPodResources(shield_pod.size)},
      {"securityContext", EncodeShieldSecurity(image.platform.os == "windows")}};
  if (!image.chosen.empty() || !CanRunBerth(image.platform)) return container;
  if (image.berth == nullptr || image.berth->image.empty()) {
    return Fail("there is no Deployment berth to take an image from; set --shield-image");
  }
  container.update({{"image", image.berth->image}, {"command", {"berth", "pause"}}});
  return container;
}

nlohmann::json EncodeRequiredTerm(const api::AffinityTerm& term) {
  nlohmann::json json = {{"topologyKey", term.topology_key}, {"namespaces", term.namespaces}};
  if (term.selector) json["labelSelector"] = Encode(*term.selector);
  if (term.namespace_selector) json["namespaceSelector"] = Encode(*term.namespace_selector);
  return json;
}

// The part of the spec that says where the pod can go.
nlohmann::json EncodeWants(const ShieldPod::Wants& wants) {
  constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
  nlohmann::json spec = {{"tolerations", Encode(wants.placement.tolerations)}};
  for (const auto& [key, value] : wants.placement.node_selector) spec["nodeSelector"][key] = value;
  const auto& stated = wants.placement.node_affinity.required;
  if (const auto required = stated ? AdmissibleInAPod(*stated) : std::nullopt) {
    spec["affinity"]["nodeAffinity"][kRequired] = Encode(*required);
  }
  for (const api::AffinityTerm& term : wants.affinity) {
    spec["affinity"][term.anti ? "podAntiAffinity" : "podAffinity"][kRequired].push_back(
        EncodeRequiredTerm(term));
  }
  return spec;
}

// The fields of the spec in which the roles differ.
nlohmann::json EncodeShieldPodRole(const ShieldPod& shield_pod) {
  if (shield_pod.role == ShieldPod::Role::kShield) return {{"nodeName", shield_pod.node}};
  if (shield_pod.role == ShieldPod::Role::kMarker) {
    return {{"schedulingGates", {{{"name", "berth.dev/marker"}}}}};
  }
  return {{"schedulerName", "berth"}};
}

}  // namespace

template <>
ShieldPod Decode(Value object) {
  const Value status = object["status"];
  ShieldPod shield_pod{
      .meta = DecodeMeta(object["metadata"]),
      .role =
          object["metadata"]["labels"][ShieldPod::kShieldLabel].OneOf<ShieldPod::Role>(kRoleNames)};
  shield_pod.reservation = api::Get(shield_pod.meta.annotations, ShieldPod::kReservationKey);
  shield_pod.slot = ParseInteger(api::Get(shield_pod.meta.annotations, kSlotKey)).value_or(0);
  shield_pod.node = api::Get(shield_pod.meta.annotations, kNodeKey);
  shield_pod.pod = api::Get(shield_pod.meta.annotations, kForPodKey);
  shield_pod.domain = api::Get(shield_pod.meta.annotations, kDomainKey);
  shield_pod.blocks_disruption = shield_pod.meta.annotations.contains(api::kDoNotDisruptKey);
  shield_pod.meta.annotations = {};
  for (const Value container : object["spec"]["containers"].Items()) {
    shield_pod.size += api::Resources(container["resources"]["requests"].ResourceList());
  }
  const std::array<std::string_view, 3> signs = {"startTime", "nominatedNodeName", "conditions"};
  shield_pod.stands = static_cast<bool>(status[signs[static_cast<size_t>(shield_pod.role)]]);
  shield_pod.finished = status["phase"].View() == "Succeeded" || status["phase"].View() == "Failed";
  return shield_pod;
}

template <>
api::OwnDeployment Decode(Value object) {
  const Value pod = object["spec"]["template"]["spec"];
  api::OwnDeployment berth{
      .meta = DecodeMeta(object["metadata"]),
      .pull_secrets = pod["imagePullSecrets"].Map([](Value it) { return it["name"].String(); })};
  for (const Value container : pod["containers"].Items()) {
    if (container["name"].View() == "berth") berth.image = container["image"].String();
  }
  return berth;
}

template <>
api::NodeClaim Decode(Value object) {
  const api::Conditions conditions = DecodeConditions(object["status"]["conditions"]);
  const api::Condition* drifted = api::FindCondition(conditions, "Drifted");
  return {DecodeMeta(object["metadata"]), object["status"]["nodeName"].String(),
          drifted != nullptr && drifted->IsTrue()};
}

Result<std::string> EncodeShieldPod(const ShieldPod& shield_pod, const ShieldPod::Wants& wants,
                                    const ShieldImage& image) {
  Result<nlohmann::json> container = EncodeShieldPodContainer(shield_pod, image);
  if (!container) return Fail(container.error());
  const api::OwnDeployment* berth = image.berth;

  nlohmann::json spec = EncodeWants(wants);
  spec.update(EncodeShieldPodRole(shield_pod));
  spec["containers"].push_back(std::move(*container));
  if (image.platform.os == "windows") spec["os"]["name"] = "windows";
  spec.update({{"priorityClassName", ShieldPod::kPriorityClass},
               {"automountServiceAccountToken", false},
               {"enableServiceLinks", false},
               // With none, the object would go before the kubelet has freed its room.
               {"terminationGracePeriodSeconds", 5}});
  for (size_t i = 0; berth != nullptr && i < berth->pull_secrets.size(); ++i) {
    spec["imagePullSecrets"].push_back({{"name", berth->pull_secrets[i]}});
  }
  return Dump({{"apiVersion", "v1"},
               {"kind", "Pod"},
               {"metadata", EncodeShieldPodMeta(shield_pod, berth)},
               {"spec", std::move(spec)}});
}

std::string Fingerprint(const ShieldPod::Wants& wants) { return Dump(EncodeWants(wants)); }

std::string EncodeDisruptionPatch(const api::ObjectMeta& shield, bool blocks) {
  const nlohmann::json value = blocks ? nlohmann::json("true") : nlohmann::json();
  return Dump(
      {{"metadata", {{"uid", shield.uid}, {"annotations", {{api::kDoNotDisruptKey, value}}}}}});
}

std::string EncodeStandPatch(const ShieldPod& shield_pod, const std::string& why_pending,
                             Time now) {
  if (shield_pod.role == ShieldPod::Role::kMarker) {
    return Dump({{"status", {{"nominatedNodeName", shield_pod.node}}}});
  }
  const api::Conditions conditions = {{.type = "PodScheduled",
                                       .status = "False",
                                       .reason = "Unschedulable",
                                       .message = why_pending,
                                       .last_transition = now}};
  return Dump({{"status", {{"conditions", Encode(conditions)}}}});
}

}  // namespace berth::codec

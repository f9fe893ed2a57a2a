#include "api/codec/shield_pod.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/placement.h"
#include "base/text.h"

namespace berth::codec {
namespace {

using api::ShieldPod;

constexpr std::array<std::string_view, 3> kRoleNames = {"shield", "marker", "pending"};
constexpr std::string_view kReservationKey = "berth.dev/reservation";
constexpr std::string_view kSlotKey = "berth.dev/slot";
constexpr std::string_view kNodeKey = "berth.dev/node";

nlohmann::json EncodeShieldPodMeta(const ShieldPod& shield_pod, const api::OwnDeployment* berth) {
  nlohmann::json meta = {
      {"name", shield_pod.meta.name},
      {"labels", {{ShieldPod::kShieldLabel, kRoleNames[static_cast<size_t>(shield_pod.role)]}}},
      {"annotations",
       {{kReservationKey, shield_pod.reservation},
        {kSlotKey, std::to_string(shield_pod.slot)},
        {kNodeKey, shield_pod.node},
        {"cluster-autoscaler.kubernetes.io/safe-to-evict", "false"},
        {"karpenter.sh/do-not-disrupt", "true"}}}};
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

nlohmann::json EncodeShieldPodContainer(const ShieldPod& shield_pod) {
  return {{"name", "pause"},
          {"imagePullPolicy", "IfNotPresent"},
          {"resources", EncodeShieldPodResources(shield_pod.size)},
          {"securityContext",
           {{"runAsNonRoot", true},
            {"runAsUser", 65532},
            {"allowPrivilegeEscalation", false},
            {"readOnlyRootFilesystem", true},
            {"seccompProfile", {{"type", "RuntimeDefault"}}},
            {"capabilities", {{"drop", {"ALL"}}}}}}};
}

// The fields of the spec in which the roles differ.
nlohmann::json EncodeShieldPodRole(const ShieldPod& shield_pod, const api::Placement& placement) {
  if (shield_pod.role == ShieldPod::Role::kShield) return {{"nodeName", shield_pod.node}};
  if (shield_pod.role == ShieldPod::Role::kMarker) {
    return {{"schedulingGates", {{{"name", "berth.dev/marker"}}}}};
  }
  nlohmann::json spec = {{"schedulerName", "berth"}};
  for (const auto& [key, value] : placement.node_selector) spec["nodeSelector"][key] = value;
  if (const auto& required = placement.node_affinity.required) {
    spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"] =
        Encode(*required);
  }
  return spec;
}

}  // namespace

template <>
ShieldPod Decode(Value object) {
  const Value status = object["status"];
  ShieldPod shield_pod{
      .meta = DecodeMeta(object["metadata"]),
      .role =
          object["metadata"]["labels"][ShieldPod::kShieldLabel].OneOf<ShieldPod::Role>(kRoleNames)};
  shield_pod.reservation = api::Get(shield_pod.meta.annotations, kReservationKey);
  shield_pod.slot = ParseInteger(api::Get(shield_pod.meta.annotations, kSlotKey)).value_or(0);
  shield_pod.node = api::Get(shield_pod.meta.annotations, kNodeKey);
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

std::string EncodeShieldPod(const ShieldPod& shield_pod, const api::Placement& placement,
                            const api::OwnDeployment* berth, const std::string& image) {
  nlohmann::json container = EncodeShieldPodContainer(shield_pod);
  container["image"] = image.empty() ? berth->image : image;
  if (image.empty()) container["command"] = {"berth", "pause"};

  nlohmann::json spec = EncodeShieldPodRole(shield_pod, placement);
  spec["containers"].push_back(std::move(container));
  spec.update({{"priorityClassName", ShieldPod::kPriorityClass},
               {"tolerations", Encode(placement.tolerations)},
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

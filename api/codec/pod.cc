#include "api/codec/pod.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/offloading.h"
#include "api/codec/placement.h"
#include "api/codec/pod_affinity.h"
#include "api/codec/pod_security.h"
#include "api/codec/storage.h"
#include "api/offload_rules.h"
#include "api/pod_requests.h"

namespace berth::codec {
namespace {

using Role = api::PodRequests::Container::Role;

template <typename Visitor>
void ForEachContainer(Value spec, Visitor visit) {
  for (const Value init : spec["initContainers"].Items()) {
    visit(init, init["restartPolicy"].View() == "Always" ? Role::kSidecar : Role::kInit);
  }
  for (const Value app : spec["containers"].Items()) visit(app, Role::kApp);
}

// The item of `list` whose `field` is `wanted`.
std::optional<Value> ItemWith(Value list, std::string_view field, std::string_view wanted) {
  for (const Value item : list.Items()) {
    if (item[field].View() == wanted) return item;
  }
  return std::nullopt;
}

// During a resize a container or a pod takes the most of what it wants, has and was granted.
api::ResourceList WhileResizing(api::ResourceList wanted, Value actual, Value pod_status) {
  const auto pending = ItemWith(pod_status["conditions"], "type", "PodResizePending");
  if (pending && (*pending)["reason"].View() == "Infeasible") wanted.clear();
  api::RaiseTo(wanted, actual["resources"]["requests"].ResourceList());
  api::RaiseTo(wanted, actual["allocatedResources"].ResourceList());
  return wanted;
}

api::ResourceList ContainerRequests(Value container, Role role, Value status) {
  api::ResourceList requests = container["resources"]["requests"].ResourceList();
  // The API server defaults requests to limits, but not in templates and files.
  requests.merge(container["resources"]["limits"].ResourceList());
  const auto actual =
      ItemWith(status[role == Role::kApp ? "containerStatuses" : "initContainerStatuses"], "name",
               container["name"].View());
  if (!actual || !(*actual)["resources"]) return requests;
  return WhileResizing(std::move(requests), *actual, status);
}

// The pod's status also sums up its containers, which count by themselves.
api::ResourceList PodLevelRequests(Value spec, Value status) {
  api::ResourceList requests = spec["resources"]["requests"].ResourceList();
  if (requests.empty() || !status["resources"]) return requests;
  for (const auto& [name, quantity] : WhileResizing(requests, status, status)) {
    if (api::Quantity* stated = api::Find(requests, name)) *stated = quantity;
  }
  return requests;
}

// Only another scheduler's pods have these, but they take room beside ours.
api::ResourceList RequestsByClaims(Value status) {
  api::ResourceList total;
  const auto add = [&](std::string_view name, Value quantity) {
    total[std::string(name)] += quantity.Quantity().value_or(api::Quantity());
  };
  for (const Value claim : status["nodeAllocatableResourceClaimStatuses"].Items()) {
    // Kubernetes 1.36 has `resources`, and later releases the other two.
    for (const auto& [name, quantity] : claim["resources"].Fields()) add(name, quantity);
    for (const Value it : claim["mapping"].Items()) add(it["name"].View(), it["quantity"]);
    const size_t containers = claim["containers"].Items().size();
    for (const Value it : claim["overhead"].Items()) {
      add(it["name"].View(), it["perPod"]);
      for (size_t i = 0; i < containers; ++i) add(it["name"].View(), it["perContainer"]);
    }
  }
  return total;
}

void DecodeRequests(Value spec, Value status, api::Pod::Spec& out) {
  api::PodRequests parts;
  parts.by_claims = RequestsByClaims(status);
  parts.pod_level = PodLevelRequests(spec, status);
  parts.overhead = spec["overhead"].ResourceList();
  ForEachContainer(spec, [&](Value container, Role role) {
    parts.containers.push_back({role, ContainerRequests(container, role, status)});
  });
  const api::Resources padded = parts.Padded();
  out.requests = parts.Total();
  out.padded_cpu = padded[api::kCpu];
  out.padded_memory = padded[api::kMemory];
  out.keeps_cpu_padding = parts.pod_level.empty() || !parts.States(api::kCpu);
  out.keeps_memory_padding = parts.pod_level.empty() || !parts.States(api::kMemory);
}

api::Resources DecodeLimits(Value spec) {
  api::PodRequests parts{.pod_level = spec["resources"]["limits"].ResourceList()};
  ForEachContainer(spec, [&](Value container, Role role) {
    const Value limits = container["resources"]["limits"];
    if (limits) parts.containers.push_back({role, limits.ResourceList()});
  });
  api::Resources limits = parts.Total();
  // Overhead adds to a limit, but makes none.
  for (const auto& [name, amount] : api::Resources(spec["overhead"].ResourceList())) {
    if (limits[name] > 0) limits.Set(name, limits[name] + amount);
  }
  return limits;
}

api::QuotaTraits DecodeQuotaTraits(Value spec, const api::Pod& pod) {
  const auto is_unstated = [&](std::string_view name) {
    return pod.spec->requests[name] == 0 && pod.spec->limits[name] == 0;
  };
  const auto crosses_namespaces = [&](const api::AffinityTerm& term) {
    return term.namespace_selector || term.namespaces != std::vector{pod.meta.ns};
  };
  return {
      .priority_class = spec["priorityClassName"].String(),
      .has_deadline = static_cast<bool>(spec["activeDeadlineSeconds"]),
      .is_best_effort = is_unstated(api::kCpu) && is_unstated(api::kMemory),
      .has_cross_namespace_affinity = std::ranges::any_of(pod.spec->affinity, crosses_namespaces)};
}

std::vector<api::HostPort> DecodeHostPorts(Value spec) {
  const bool host_network = spec["hostNetwork"].Bool();
  std::vector<api::HostPort> ports;
  ForEachContainer(spec, [&](Value container, Role role) {
    if (role == Role::kInit) return;
    for (const Value json : container["ports"].Items()) {
      api::HostPort port{.protocol = json["protocol"].String("TCP"),
                         .port = json[host_network ? "containerPort" : "hostPort"].Integer()};
      if (!json["hostIP"].View().empty()) port.ip = json["hostIP"].String();
      if (port.port > 0) ports.push_back(std::move(port));
    }
  });
  return ports;
}

api::NodeFeatures NodeFeaturesNeededBy(Value spec) {
  api::NodeFeatures needed;
  needed[api::kUserNamespaceOnHostNetwork] =
      spec["hostNetwork"].Bool() && !spec["hostUsers"].Bool(true);
  ForEachContainer(spec, [&](Value container, Role /*role*/) {
    if (ItemWith(container["restartPolicyRules"], "action", "RestartAllContainers"))
      needed.set(api::kRestartAllContainers);
    for (const Value mount : container["volumeMounts"].Items()) {
      if (!mount["bindMountOptions"].Items().empty()) needed.set(api::kBindMountOptions);
    }
  });
  return needed;
}

void DecodePodStatus(Value status, api::Pod& pod) {
  const std::string_view phase = status["phase"].View();
  pod.finished = phase == "Succeeded" || phase == "Failed";
  pod.started = status["startTime"].Time();
  if (pod.node_name.empty()) {
    pod.nominated_node = status["nominatedNodeName"].String();
    const api::Conditions conditions = DecodeConditions(status["conditions"]);
    const api::Condition* scheduled = api::FindCondition(conditions, "PodScheduled");
    if (scheduled != nullptr && !scheduled->IsTrue())
      pod.not_scheduled = std::make_shared<api::Condition>(*scheduled);
  } else if (pod.meta.deleted) {
    const api::Conditions conditions = DecodeConditions(status["conditions"]);
    const api::Condition* disruption = api::FindCondition(conditions, "DisruptionTarget");
    pod.preempted = disruption != nullptr && disruption->IsTrue() &&
                    disruption->reason == "PreemptionByScheduler";
  }
}

// The status may say of a template's entry that it needs no claim.
std::vector<api::PodClaim> DecodePodClaims(Value spec, Value status) {
  std::vector<api::PodClaim> claims = spec["resourceClaims"].Map([](Value it) {
    return api::PodClaim{it["name"].String(), it["resourceClaimName"].String(),
                         it["resourceClaimTemplateName"].String()};
  });
  if (claims.empty()) return claims;
  for (const Value made : status["resourceClaimStatuses"].Items()) {
    const auto it = std::ranges::find(claims, made["name"].View(), &api::PodClaim::name);
    if (it == claims.end() || it->from_template.empty()) continue;
    it->claim = made["resourceClaimName"].String();
    if (it->claim.empty()) claims.erase(it);
  }
  return claims;
}

}  // namespace

template <>
api::Pod Decode(Value object) {
  const Value spec = object["spec"];
  const Value status = object["status"];
  api::Pod pod{.meta = DecodeMeta(object["metadata"]), .node_name = spec["nodeName"].String()};
  pod.spec = api::Pod::Spec{
      .scheduler_name = spec["schedulerName"].String(api::kStockScheduler),
      .priority = spec["priority"].Integer(),
      .may_preempt = spec["preemptionPolicy"].View() != "Never",
      .grace = std::chrono::seconds(
          std::clamp<int64_t>(spec["terminationGracePeriodSeconds"].Integer(30), 0, INT32_MAX)),
      .time_limit = DecodeActiveDeadline(spec),
      .gates = spec["schedulingGates"].Map([](Value gate) { return gate["name"].String(); }),
      .placement = {.node_selector = spec["nodeSelector"].StringMap(),
                    .node_affinity = DecodeNodeAffinity(spec["affinity"]["nodeAffinity"]),
                    .tolerations = DecodeTolerations(spec["tolerations"])},
      .bandwidth = api::PodBandwidth(pod.meta.annotations),
      .ports = DecodeHostPorts(spec),
      .affinity = DecodeAffinityTerms(spec["affinity"], pod.meta),
      .spread = DecodeSpreadConstraints(spec["topologySpreadConstraints"], pod.meta),
      .volumes = DecodePodVolumes(spec["volumes"], pod.meta.name),
      .resource_claims = DecodePodClaims(spec, status),
      .node_features = NodeFeaturesNeededBy(spec),
      .unsupported = UnsupportedPartOf(spec),
      .home_tie = DecodeHomeTie(spec),
      .security = DecodePodSecurity(spec),
  };
  if (api::ToleratesVirtualNodes(pod.spec->placement)) pod.spec.Edit().shape = DecodeShape(spec);
  DecodeRequests(spec, status, pod.spec.Edit());
  pod.spec.Edit().limits = DecodeLimits(spec);
  pod.spec.Edit().quota_traits = DecodeQuotaTraits(spec, pod);
  ForEachContainer(spec, [&](Value container, Role /*role*/) {
    pod.spec.Edit().images.push_back(api::PodImageId(container["image"].View()));
  });
  DecodePodStatus(status, pod);
  pod.lingers = pod.meta.deleted && object["metadata"]["deletionGracePeriodSeconds"].Integer() >
                                        pod.spec->grace / std::chrono::seconds(1);
  if (pod.started && pod.spec->time_limit) pod.deadline = *pod.started + *pod.spec->time_limit;
  return pod;
}

std::string_view UnsupportedPartOf(Value spec) {
  if (spec["schedulingGroup"]) return "spec.schedulingGroup";
  if (spec["workloadRef"]) return "spec.workloadRef";
  if (!std::ranges::all_of(spec["tolerations"].Items(), HasKnownOperator))
    return "an unknown operator in spec.tolerations";
  if (!spec["resourceClaims"].Items().empty()) return api::kResourceClaimsField;
  return {};
}

std::optional<Duration> DecodeActiveDeadline(Value spec) {
  const Value seconds = spec["activeDeadlineSeconds"];
  if (!seconds) return std::nullopt;
  return std::chrono::seconds(std::clamp<int64_t>(seconds.Integer(), 0, INT32_MAX));
}

std::string EncodeBinding(const api::ObjectMeta& pod, const std::string& node,
                          const api::StringMap& annotations) {
  constexpr std::string_view kBinding =
      R"({{"apiVersion":"v1","kind":"Binding","target":{{"kind":"Node","name":{}}},)"
      R"("metadata":{{"namespace":{},"name":{},"uid":{},"annotations":{}}}}})";
  return fmt::format(kBinding, DumpString(node), DumpString(pod.ns), DumpString(pod.name),
                     DumpString(pod.uid), annotations.empty() ? "null" : Dump(annotations));
}

std::string EncodeNotScheduledPatch(const api::ObjectMeta& pod, const api::Condition& condition,
                                    const std::string& nominated_node) {
  return Dump({{"metadata", {{"uid", pod.uid}, {"resourceVersion", pod.resource_version}}},
               {"status",
                {{"conditions", Encode(api::Conditions{condition})},
                 {"nominatedNodeName", nominated_node}}}});
}

std::string EncodeConditionPatch(const api::ObjectMeta& pod, const api::Condition& condition) {
  return Dump({{"metadata", {{"uid", pod.uid}}},
               {"status", {{"conditions", Encode(api::Conditions{condition})}}}});
}

std::string EncodeAnnotationsPatch(const api::ObjectMeta& pod, const api::StringMap& annotations) {
  nlohmann::json metadata = {{"uid", pod.uid}};
  for (const auto& [key, value] : annotations) metadata["annotations"][key] = value;
  return Dump({{"metadata", std::move(metadata)}});
}

}  // namespace berth::codec

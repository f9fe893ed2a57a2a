#include "api/codec/workload.h"

#include <array>

#include "api/codec/meta.h"
#include "api/codec/placement.h"
#include "api/codec/pod.h"
#include "api/codec/storage.h"
#include "api/device_resource.h"

namespace berth::codec {
namespace {

api::LabelSelector SelectorOf(Value object) {
  return DecodeLabelSelector(object["spec"]["selector"]).value_or(api::LabelSelector());
}

// The core group's selectors are plain maps.
api::LabelSelector MapSelectorOf(Value object) {
  return api::LabelSelector::Exactly(object["spec"]["selector"].StringMap());
}

int64_t ReplicasOf(Value object) { return object["spec"]["replicas"].Integer(1); }

std::string TemplateOf(Value object) { return object["spec"]["template"].Json(); }

// The resource of pods that a quota's entry counts; empty if it counts something else.
std::string_view ResourceCountedBy(std::string_view entry) {
  if (entry == "count/pods") return api::kPods;
  if (api::IsADeviceResource(entry)) return entry;
  if (entry == "requests.storage") return {};
  if (entry.starts_with("requests.") || entry.starts_with("limits.")) {
    return entry.substr(entry.find('.') + 1);
  }
  const bool is_of_pods = entry == api::kPods || entry == api::kCpu || entry == api::kMemory ||
                          entry == api::kEphemeralStorage || entry.starts_with("hugepages-");
  return is_of_pods ? entry : "";
}

api::Requirement DecodeQuotaScope(Value scope) {
  constexpr std::array<std::string_view, 4> kOperators = {"In", "NotIn", "Exists", "DoesNotExist"};
  return {scope["scopeName"].String(),
          scope["operator"].OneOf<api::Requirement::Operator>(kOperators),
          scope["values"].Strings()};
}

}  // namespace

template <>
api::Namespace Decode(Value object) {
  return {DecodeMeta(object["metadata"])};
}

template <>
api::Job Decode(Value object) {
  api::Job job{.meta = DecodeMeta(object["metadata"]),
               .succeeded = object["status"]["succeeded"].Integer(),
               .time_limit = DecodeActiveDeadline(object["spec"]),
               .pod_template = TemplateOf(object)};
  const std::optional<Time> started = object["status"]["startTime"].Time();
  if (started && job.time_limit) job.deadline = *started + *job.time_limit;
  return job;
}

template <>
api::CronJob Decode(Value object) {
  return {DecodeMeta(object["metadata"]), TemplateOf(object["spec"]["jobTemplate"])};
}

template <>
api::PodTemplate Decode(Value object) {
  return {DecodeMeta(object["metadata"]), object["template"].Json()};
}

template <>
api::ReplicaSet Decode(Value object) {
  api::ReplicaSet set{DecodeMeta(object["metadata"]), SelectorOf(object), ReplicasOf(object)};
  if (set.replicas > 0 || !set.meta.controller) set.pod_template = TemplateOf(object);
  return set;
}

template <>
api::Deployment Decode(Value object) {
  return {DecodeMeta(object["metadata"]), SelectorOf(object), ReplicasOf(object),
          TemplateOf(object)};
}

template <>
api::StatefulSet Decode(Value object) {
  api::StatefulSet set{
      .meta = DecodeMeta(object["metadata"]),
      .selector = SelectorOf(object),
      .replicas = ReplicasOf(object),
      .first_ordinal = object["spec"]["ordinals"]["start"].Integer(),
      .pod_template = TemplateOf(object),
      .claim_templates = object["spec"]["volumeClaimTemplates"].Map(DecodeClaimTemplate)};
  if (object["status"]["observedGeneration"].Integer() == set.meta.generation) {
    set.revision = object["status"]["updateRevision"].String();
  }
  return set;
}

template <>
api::DaemonSet Decode(Value object) {
  return {DecodeMeta(object["metadata"]), TemplateOf(object)};
}

template <>
api::ReplicationController Decode(Value object) {
  return {DecodeMeta(object["metadata"]), MapSelectorOf(object), TemplateOf(object)};
}

template <>
api::Service Decode(Value object) {
  return {DecodeMeta(object["metadata"]), MapSelectorOf(object)};
}

template <>
api::NetworkPolicy Decode(Value object) {
  return {DecodeMeta(object["metadata"]),
          DecodeLabelSelector(object["spec"]["podSelector"]).value_or(api::LabelSelector())};
}

template <>
api::PodDisruptionBudget Decode(Value object) {
  api::PodDisruptionBudget budget{DecodeMeta(object["metadata"]), SelectorOf(object),
                                  object["status"]["disruptionsAllowed"].Integer()};
  for (const auto& [pod, since] : object["status"]["disruptedPods"].Fields()) {
    budget.disrupted_pods.emplace_back(pod);
  }
  return budget;
}

template <>
api::PriorityClass Decode(Value object) {
  return {DecodeMeta(object["metadata"]), object["value"].Integer(),
          object["preemptionPolicy"].View() != "Never", object["globalDefault"].Bool()};
}

template <>
api::ResourceQuota Decode(Value object) {
  const Value spec = object["spec"];
  api::ResourceQuota quota{
      .meta = DecodeMeta(object["metadata"]),
      .scopes = spec["scopeSelector"]["matchExpressions"].Map(DecodeQuotaScope)};
  for (std::string& scope : spec["scopes"].Strings()) {
    quota.scopes.push_back({std::move(scope), api::Requirement::Operator::kExists});
  }
  for (const auto& [name, hard] : spec["hard"].ResourceList()) {
    const std::string resource(ResourceCountedBy(name));
    // A claim is in no scope.
    if (resource.empty() || (api::IsADeviceResource(resource) && !quota.scopes.empty())) continue;
    quota.entries.push_back(
        {.name = name,
         .resource = resource,
         .of_limits = name.starts_with("limits."),
         .hard = api::Resources(api::ResourceList{{resource, hard}})[resource]});
  }
  return quota;
}

}  // namespace berth::codec

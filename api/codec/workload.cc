#include "api/codec/workload.h"

#include <algorithm>

#include "api/codec/meta.h"
#include "api/codec/placement.h"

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

// The resource whose requests a quota's entry counts; empty if it counts something else.
std::string_view RequestCountedBy(std::string_view entry) {
  constexpr std::string_view kPrefix = "requests.";
  if (entry.starts_with(kPrefix)) return entry.substr(kPrefix.size());
  if (entry == "count/pods") return api::kPods;
  return entry.find_first_of("./") == std::string_view::npos ? entry : "";
}

}  // namespace

template <>
api::Namespace Decode(Value object) {
  return {DecodeMeta(object["metadata"])};
}

template <>
api::Job Decode(Value object) {
  return {DecodeMeta(object["metadata"]), object["status"]["succeeded"].Integer()};
}

template <>
api::ReplicaSet Decode(Value object) {
  return {DecodeMeta(object["metadata"]), SelectorOf(object), ReplicasOf(object)};
}

template <>
api::Deployment Decode(Value object) {
  return {DecodeMeta(object["metadata"]), SelectorOf(object), ReplicasOf(object)};
}

template <>
api::StatefulSet Decode(Value object) {
  return {DecodeMeta(object["metadata"]), SelectorOf(object), ReplicasOf(object),
          object["spec"]["ordinals"]["start"].Integer()};
}

template <>
api::ReplicationController Decode(Value object) {
  return {DecodeMeta(object["metadata"]), MapSelectorOf(object)};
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
  api::ResourceQuota quota{DecodeMeta(object["metadata"])};
  if (object["spec"]["scopes"] || object["spec"]["scopeSelector"]) return quota;
  for (const auto& [entry, hard] : object["status"]["hard"].Fields()) {
    const std::string_view name = RequestCountedBy(entry);
    if (name.empty()) continue;
    const auto amount_of = [&](Value value) {
      const api::Quantity quantity = value.Quantity().value_or(api::Quantity());
      return api::Resources(api::ResourceList{{std::string(name), quantity}})[name];
    };
    const int64_t left =
        std::max<int64_t>(amount_of(hard) - amount_of(object["status"]["used"][entry]), 0);
    int64_t& least = quota.left.try_emplace(std::string(name), left).first->second;
    least = std::min(least, left);
  }
  return quota;
}

}  // namespace berth::codec

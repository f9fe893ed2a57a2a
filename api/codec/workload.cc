#include "api/codec/workload.h"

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

}  // namespace

template <>
api::Namespace Decode(Value object) {
  return {DecodeMeta(object["metadata"])};
}

template <>
api::Job Decode(Value object) {
  return {DecodeMeta(object["metadata"])};
}

template <>
api::ReplicaSet Decode(Value object) {
  return {DecodeMeta(object["metadata"]), SelectorOf(object)};
}

template <>
api::StatefulSet Decode(Value object) {
  return {DecodeMeta(object["metadata"]), SelectorOf(object)};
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
api::PodDisruptionBudget Decode(Value object) {
  api::PodDisruptionBudget budget{DecodeMeta(object["metadata"]), SelectorOf(object),
                                  object["status"]["disruptionsAllowed"].Integer()};
  for (const auto& [pod, since] : object["status"]["disruptedPods"].Fields()) {
    budget.disrupted_pods.emplace_back(pod);
  }
  return budget;
}

}  // namespace berth::codec

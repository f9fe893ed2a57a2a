#pragma once

#include <string>

#include "api/codec/value.h"
#include "api/pod.h"

namespace berth::codec {

// Also reads a workload's pod template, which has the same shape.
template <>
api::Pod Decode(Value object);

// See api::Pod::Spec::unsupported.
std::string_view UnsupportedPartOf(Value spec);

// Of a pod or a Job.
std::optional<Duration> DecodeActiveDeadline(Value spec);

// The pod's UID is a precondition. The API server merges `annotations` into the pod.
std::string EncodeBinding(const api::ObjectMeta& pod, const std::string& node,
                          const api::StringMap& annotations);

// A strategic merge patch of a pod's status. It fails with 409 unless `pod` is still current,
// since otherwise a late one could land on a pod that has been bound since.
std::string EncodeNotScheduledPatch(const api::ObjectMeta& pod, const api::Condition& condition,
                                    const std::string& nominated_node);

// Strategic merge patches that fail on a newer pod of the same name.
std::string EncodeConditionPatch(const api::ObjectMeta& pod, const api::Condition& condition);
std::string EncodeAnnotationsPatch(const api::ObjectMeta& pod, const api::StringMap& annotations);

}  // namespace berth::codec

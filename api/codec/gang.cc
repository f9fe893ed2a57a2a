#include "api/codec/gang.h"

#include <algorithm>

#include "api/codec/meta.h"

namespace berth::codec {
namespace {

int64_t DecodeMemberCount(Value count) {
  return std::clamp<int64_t>(count.Integer(), 0, INT32_MAX);
}

api::GangTerms DecodeGangTerms(Value spec) {
  // Volcano's writers also list a quota's names, such as requests.cpu and count/pods.
  api::ResourceList least = spec["minResources"].ResourceList();
  for (auto it = least.begin(); it != least.end();) {
    const bool is_of_a_quota = it->first.starts_with("requests.") ||
                               it->first.starts_with("limits.") || it->first.starts_with("count/");
    it = is_of_a_quota ? least.erase(it) : std::next(it);
  }
  return {.min_member = std::max<int64_t>(DecodeMemberCount(spec["minMember"]), 1),
          .min_resources = api::Resources(least)};
}

}  // namespace

template <>
api::PodGroup Decode(Value object) {
  const Value status = object["status"];
  api::PodGroup group{DecodeMeta(object["metadata"]),
                      DecodeGangTerms(object["spec"]),
                      {status["phase"].String(), status["running"].Integer(),
                       status["succeeded"].Integer(), status["failed"].Integer()}};
  // No longer than kube-scheduler lets any pod wait at Permit.
  if (const int64_t seconds = object["spec"]["scheduleTimeoutSeconds"].Integer(); seconds > 0)
    group.terms.timeout = std::chrono::seconds(std::min<int64_t>(seconds, 900));
  return group;
}

template <>
api::VolcanoPodGroup Decode(Value object) {
  const Value spec = object["spec"];
  api::VolcanoPodGroup group{DecodeMeta(object["metadata"]), DecodeGangTerms(spec)};
  for (const auto& [task, count] : spec["minTaskMember"].Fields())
    group.terms.min_by_task.emplace(task, DecodeMemberCount(count));
  if (spec["networkTopology"]) group.terms.unsupported = "spec.networkTopology";
  if (!spec["subGroupPolicy"].Items().empty()) group.terms.unsupported = "spec.subGroupPolicy";
  return group;
}

}  // namespace berth::codec

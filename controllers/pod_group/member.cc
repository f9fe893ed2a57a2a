#include "controllers/pod_group/member.h"

#include "api/gang.h"

template <>
berth::pod_group::Member berth::codec::Decode(Value object) {
  using Phase = pod_group::Member::Phase;
  const Value metadata = object["metadata"];
  pod_group::Member member{.meta = {.ns = metadata["namespace"].String(),
                                    .name = metadata["name"].String(),
                                    .uid = metadata["uid"].String(),
                                    .resource_version = metadata["resourceVersion"].String()},
                           .scheduler_name = object["spec"]["schedulerName"].String()};
  const Value labels = metadata["labels"];
  const std::string_view group = labels[api::kPodGroupKey].View();
  if (!group.empty() && labels[api::kGangNameKey].View().empty())
    member.group = member.meta.ns + "/" + std::string(group);

  const std::string_view phase = object["status"]["phase"].View();
  if (phase == "Running") member.phase = Phase::kRunning;
  if (phase == "Succeeded") member.phase = Phase::kSucceeded;
  if (phase == "Failed") member.phase = Phase::kFailed;
  return member;
}

#pragma once

#include <string>

#include "api/codec/value.h"
#include "api/pod.h"

namespace berth::pod_group {

// All that a PodGroup's status needs of a pod. Finished pods count, and there may be many.
struct Member {
  static constexpr api::Kind kKind = api::Pod::kKind;

  enum class Phase { kPending, kRunning, kSucceeded, kFailed };

  api::ObjectMeta meta;  // Only what identifies this version.
  std::string group;     // The key of its PodGroup. Empty if it has joined a gang in another way.
  std::string scheduler_name;
  Phase phase = Phase::kPending;
};

}  // namespace berth::pod_group

template <>
berth::pod_group::Member berth::codec::Decode(Value object);

#pragma once

// The life of a pod on a simulated node, without I/O.

#include <optional>
#include <string>
#include <vector>

#include "api/codec/value.h"
#include "api/meta.h"
#include "base/clock.h"

namespace berth::lab {

struct SimulatedPod {
  static constexpr api::Kind kKind{"v1", "Pod", "pods"};

  struct Container {
    std::string name;
    std::string image;
  };

  api::ObjectMeta meta;
  std::string node;
  std::string phase;
  std::vector<Container> containers;
  Duration grace{};  // Of its deletion.
};

struct PodStep {
  enum class Action { kStart, kSucceed, kRemove };

  Action action;
  Duration after;  // Since the pod was bound, started or deleted, whichever was last.

  bool operator==(const PodStep&) const = default;
};

// What a kubelet would do next, timed by the pod's mockPod.netflix.com annotations: prepareTime
// before it runs, runTime before it succeeds (never, by default), killTime before it has gone.
std::optional<PodStep> NextStep(const SimulatedPod& pod);

// The strategic merge patch of a pod's status for kStart or kSucceed.
std::string EncodePodStatus(const SimulatedPod& pod, PodStep::Action action, Time now);

}  // namespace berth::lab

namespace berth::codec {

template <>
lab::SimulatedPod Decode(Value object);

}  // namespace berth::codec

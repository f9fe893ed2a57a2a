#include "e2e/nodes/simulated_pod.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/time.h"

namespace berth::lab {
namespace {

// A malformed value counts as absent: a kubelet has nobody to complain to.
std::optional<Duration> MockTiming(const SimulatedPod& pod, std::string_view name) {
  const Result<Duration> timing = api::ParseGoDuration(
      api::Get(pod.meta.annotations, fmt::format("mockPod.netflix.com/{}", name)));
  return timing ? std::optional(*timing) : std::nullopt;
}

}  // namespace

std::optional<PodStep> NextStep(const SimulatedPod& pod) {
  const bool running = pod.phase == "Running";
  if (pod.meta.deleted) {
    // Without finalizers it is left from a delete that was cut short, which a kubelet repeats.
    if (pod.grace == Duration::zero() && !pod.meta.finalizers.empty()) return std::nullopt;
    const Duration dying = running ? MockTiming(pod, "killTime").value_or(Duration()) : Duration();
    return PodStep{PodStep::Action::kRemove, std::min(dying, pod.grace)};
  }
  if (pod.phase == "Pending") {
    return PodStep{PodStep::Action::kStart, MockTiming(pod, "prepareTime").value_or(Duration())};
  }
  if (const auto run_time = MockTiming(pod, "runTime"); run_time && running) {
    return PodStep{PodStep::Action::kSucceed, *run_time};
  }
  return std::nullopt;
}

std::string EncodePodStatus(const SimulatedPod& pod, PodStep::Action action, Time now) {
  using nlohmann::json;
  const bool running = action == PodStep::Action::kStart;
  const std::string time = api::FormatTime(now);
  const json state =
      running
          ? json{{"running", {{"startedAt", time}}}}
          : json{{"terminated", {{"exitCode", 0}, {"reason", "Completed"}, {"finishedAt", time}}}};
  json containers = json::array();
  for (const auto& [name, image] : pod.containers) {
    containers.push_back({{"name", name},
                          {"image", image},
                          {"ready", running},
                          {"started", running},
                          {"state", state}});
  }

  const char* ready = running ? "True" : "False";
  const char* reason = running ? "" : "PodCompleted";
  api::Conditions conditions;
  api::SetCondition(conditions, {"Initialized", "True"}, now);
  api::SetCondition(conditions, {"ContainersReady", ready, reason}, now);
  api::SetCondition(conditions, {"Ready", ready, reason}, now);
  json status = {{"phase", running ? "Running" : "Succeeded"},
                 {"conditions", codec::Encode(conditions)},
                 {"containerStatuses", containers}};
  if (running) status["startTime"] = time;
  return codec::Dump(
      {{"metadata", {{"resourceVersion", pod.meta.resource_version}}}, {"status", status}});
}

}  // namespace berth::lab

namespace berth::codec {

template <>
lab::SimulatedPod Decode(Value object) {
  const auto decode_container = [](Value container) {
    return lab::SimulatedPod::Container{container["name"].String(), container["image"].String()};
  };
  return {
      .meta = DecodeMeta(object["metadata"]),
      .node = object["spec"]["nodeName"].String(),
      .phase = object["status"]["phase"].String(),
      .containers = object["spec"]["containers"].Map(decode_container),
      .grace = std::chrono::seconds(object["metadata"]["deletionGracePeriodSeconds"].Integer())};
}

}  // namespace berth::codec

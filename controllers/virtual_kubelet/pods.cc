#include "controllers/virtual_kubelet/pods.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/extent.h"
#include "api/codec/meta.h"
#include "api/codec/offloading.h"
#include "api/codec/pod.h"
#include "api/offloading.h"
#include "api/reservation.h"
#include "api/time.h"

namespace berth::virtual_kubelet {
namespace {

PodStatus::Container DecodeContainerStatus(codec::Value status) {
  const auto object = [](codec::Value value) { return value.IsObject() ? value.Json() : "{}"; };
  return {.name = status["name"].String(),
          .image = status["image"].String(),
          .image_id = status["imageID"].String(),
          .id = status["containerID"].String(),
          .ready = status["ready"].Bool(),
          .started = status["started"].Bool(),
          .restarts = status["restartCount"].Integer(),
          .terminated = status["state"]["terminated"].IsObject(),
          .state = object(status["state"]),
          .last_state = object(status["lastState"])};
}

PodStatus DecodeTravellingStatus(codec::Value status) {
  return {.phase = status["phase"].String("Pending"),
          .reason = status["reason"].String(),
          .message = status["message"].String(),
          .started = status["startTime"].Time(),
          .conditions = codec::DecodeConditions(status["conditions"]),
          .init_containers = status["initContainerStatuses"].Map(DecodeContainerStatus),
          .containers = status["containerStatuses"].Map(DecodeContainerStatus),
          .debug_containers = status["ephemeralContainerStatuses"].Map(DecodeContainerStatus)};
}

nlohmann::json EncodeContainerStatuses(const std::vector<PodStatus::Container>& containers) {
  const auto parsed = [](const std::string& text) {
    const auto state = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
    return state.is_object() ? state : nlohmann::json::object();
  };
  nlohmann::json list = nlohmann::json::array();
  for (const PodStatus::Container& it : containers) {
    list.push_back({{"name", it.name},
                    {"image", it.image},
                    {"imageID", it.image_id},
                    {"containerID", it.id},
                    {"ready", it.ready},
                    {"started", it.started},
                    {"restartCount", it.restarts},
                    {"state", parsed(it.state)},
                    {"lastState", parsed(it.last_state)}});
  }
  return list;
}

}  // namespace

std::string HomePod::hold_uid() const {
  return api::Claim::Of(meta.annotations).value_or(api::Claim()).reservation_uid;
}

size_t MemoryOf(const Twin& twin) {
  size_t bytes = sizeof twin;
  const auto add = [&bytes](const auto&... texts) {
    ((bytes += sizeof texts + texts.size()), ...);
  };
  const api::ObjectMeta& meta = twin.meta;
  add(meta.Key(), meta.ns, meta.name, meta.uid, meta.resource_version);
  if (meta.controller) add(meta.controller->kind, meta.controller->name, meta.controller->uid);
  for (const auto& [key, value] : meta.labels) add(key, value);
  for (const auto& [key, value] : meta.annotations) add(key, value);
  for (const std::string& finalizer : meta.finalizers) add(finalizer);
  for (const std::string& name : twin.debug_containers) add(name);

  const PodStatus& status = twin.status;
  add(status.phase, status.reason, status.message);
  for (const api::Condition& it : status.conditions) add(it.type, it.status, it.reason, it.message);
  for (const auto* containers :
       {&status.init_containers, &status.containers, &status.debug_containers}) {
    for (const PodStatus::Container& it : *containers) {
      add(it.name, it.image, it.image_id, it.id, it.state, it.last_state);
    }
  }
  return bytes;
}

std::string TwinName(const api::ObjectMeta& home) {
  std::string name = home.name.substr(0, 40);
  std::ranges::replace(name, '.', '-');
  return name + "-" + api::Digest(home.uid);
}

std::string EncodeStatusPatch(const HomePod& pod, const PodStatus& status) {
  api::Conditions changed = status.conditions;
  std::erase_if(changed, [&](const api::Condition& condition) {
    return std::ranges::count(pod.status.conditions, condition) != 0;
  });
  nlohmann::json patch = {
      {"phase", status.phase},
      {"reason", status.reason},
      {"message", status.message},
      {"initContainerStatuses", EncodeContainerStatuses(status.init_containers)},
      {"containerStatuses", EncodeContainerStatuses(status.containers)}};
  if (!changed.empty()) patch["conditions"] = codec::Encode(changed);
  if (status.started) patch["startTime"] = api::FormatTime(*status.started);
  if (!status.debug_containers.empty())
    patch["ephemeralContainerStatuses"] = EncodeContainerStatuses(status.debug_containers);
  nlohmann::json metadata = {{"uid", pod.meta.uid}, {"resourceVersion", pod.meta.resource_version}};
  if (status.remote_node != pod.status.remote_node)
    metadata["annotations"][api::kRemoteNodeKey] = status.remote_node;
  return codec::Dump({{"metadata", metadata}, {"status", patch}});
}

}  // namespace berth::virtual_kubelet

namespace berth::codec {
namespace {

std::vector<std::string> DebugContainersOf(Value spec) {
  return spec["ephemeralContainers"].Map([](Value it) { return it["name"].String(); });
}

std::optional<Duration> GraceOf(Value pod) {
  const Value seconds = pod["metadata"]["deletionGracePeriodSeconds"];
  if (!seconds) return std::nullopt;
  return std::chrono::seconds(std::clamp<int64_t>(seconds.Integer(), 0, INT32_MAX));
}

}  // namespace

template <>
virtual_kubelet::HomePod Decode(Value object) {
  const Value spec = object["spec"];
  api::Pod scheduled = Decode<api::Pod>(object);
  virtual_kubelet::HomePod pod{.meta = std::move(scheduled.meta),
                               .spec = spec.Json(),
                               .debug_containers = DebugContainersOf(spec),
                               .node = scheduled.node_name,
                               .shape = scheduled.spec->shape,
                               .readiness_gates = spec["readinessGates"].Map(
                                   [](Value gate) { return gate["conditionType"].String(); }),
                               .requests = scheduled.spec->requests,
                               .placement = scheduled.spec->placement,
                               .stays_home = WhyPodStaysHome(object),
                               .grace = GraceOf(object),
                               .released = GraceOf(object) == Duration::zero() &&
                                           !object["metadata"]["finalizers"].Items().empty(),
                               .status = virtual_kubelet::DecodeTravellingStatus(object["status"])};
  pod.status.remote_node = api::Get(pod.meta.annotations, api::kRemoteNodeKey);
  for (const char* list : {"initContainers", "containers"}) {
    for (const Value container : spec[list].Items()) {
      pod.containers.push_back({container["name"].String(),
                                api::Resources(container["resources"]["requests"].ResourceList()),
                                api::Resources(container["resources"]["limits"].ResourceList())});
    }
  }
  return pod;
}

template <>
virtual_kubelet::Twin Decode(Value object) {
  if (const Result<> extent = CheckExtent(object); !extent) {
    const Value metadata = object["metadata"];
    return {.meta = {.ns = metadata["namespace"].String(),
                     .name = metadata["name"].String(),
                     .uid = metadata["uid"].String()},
            .status = {.reason = "PeerError",
                       .message = "The twin is too large to read: " + extent.error().message}};
  }
  const auto is_ours = [](Value gate) { return gate["name"].View() == virtual_kubelet::kTwinGate; };
  const Value spec = object["spec"];
  virtual_kubelet::Twin twin{.meta = DecodeMeta(object["metadata"]),
                             .gated = std::ranges::any_of(spec["schedulingGates"].Items(), is_ours),
                             .debug_containers = DebugContainersOf(spec),
                             .grace = GraceOf(object),
                             .status = virtual_kubelet::DecodeTravellingStatus(object["status"])};
  if (spec["nodeName"]) twin.status.remote_node = api::Digest(spec["nodeName"].View());
  return twin;
}

}  // namespace berth::codec

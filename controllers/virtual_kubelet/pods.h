#pragma once

// A pod that is bound to a virtual node, the home pod, and the pod that runs for it in the peer's
// cluster, its twin.

#include <optional>
#include <string>
#include <vector>

#include "api/codec/value.h"
#include "api/condition.h"
#include "api/meta.h"
#include "api/placement.h"
#include "api/resources.h"

namespace berth::virtual_kubelet {

// The home pod's condition that turns True before its twin may run, and then stays so. A twin is
// born with the scheduling gate, which is lifted only after that. So a twin that is missing either
// never ran and can be made again, or may have run and never is, whatever was cut or killed when.
inline constexpr const char* kOffloaded = "berth.dev/Offloaded";
inline constexpr const char* kTwinGate = "berth.dev/twin";

// An annotation at the peer: the namespace and name of what it stands for at home.
inline constexpr std::string_view kHomeKey = "berth.dev/home";

// The twin's annotation that tells whether it has its home pod's latest changes.
inline constexpr std::string_view kRevisionKey = "berth.dev/revision";

// All of a status that travels. Addresses don't: they mean nothing at home, and a forged one could
// divert a Service's traffic.
struct PodStatus {
  struct Container {
    std::string name;
    std::string image;
    std::string image_id;
    std::string id;
    bool ready = false;
    bool started = false;
    int64_t restarts = 0;
    bool terminated = false;
    std::string state;  // JSON, like the next.
    std::string last_state;

    bool operator==(const Container&) const = default;
  };

  std::string phase = "Pending";
  std::string reason;
  std::string message;
  std::optional<Time> started;
  api::Conditions conditions;
  std::vector<Container> init_containers;
  std::vector<Container> containers;
  std::vector<Container> debug_containers;  // Ephemeral ones.
  std::string remote_node;                  // For the annotation api::kRemoteNodeKey.

  bool finished() const { return phase == "Succeeded" || phase == "Failed"; }
  const api::Condition* Find(std::string_view type) const {
    return api::FindCondition(conditions, type);
  }
  bool Has(std::string_view type) const { return Find(type) != nullptr && Find(type)->IsTrue(); }
  bool operator==(const PodStatus&) const = default;
};

struct HomePod {
  static constexpr api::Kind kKind{"v1", "Pod", "pods"};

  struct Container {
    std::string name;
    api::Resources requests;
    api::Resources limits;
  };

  api::ObjectMeta meta;
  std::string spec;                   // JSON.
  std::vector<Container> containers;  // Init containers too.
  std::vector<std::string> debug_containers;
  std::string node;
  uint64_t shape = 0;
  std::vector<std::string> readiness_gates;
  api::Resources requests;
  api::Placement placement;
  std::optional<std::string> stays_home;  // Why it cannot travel.
  std::optional<Duration> grace;          // Of its deletion.
  bool released = false;                  // Deleted, and only its finalizers keep it.
  PodStatus status;

  bool sent() const { return status.Has(kOffloaded); }
  std::string hold_uid() const;  // Of the Reservation whose slot it has claimed, if any.
};

struct Twin {
  static constexpr api::Kind kKind = HomePod::kKind;

  api::ObjectMeta meta;
  bool gated = false;
  std::vector<std::string> debug_containers;
  std::optional<Duration> grace;  // Of its deletion.
  PodStatus status;
};

// About the bytes that it takes in a cache.
size_t MemoryOf(const Twin& twin);

// Unlike any other pod's, of any namespace or any time.
std::string TwinName(const api::ObjectMeta& home);

// A strategic merge patch of the pod's status, which fails with 409 if the pod has changed.
std::string EncodeStatusPatch(const HomePod& pod, const PodStatus& status);

}  // namespace berth::virtual_kubelet

namespace berth::codec {

template <>
virtual_kubelet::HomePod Decode(Value object);
template <>
virtual_kubelet::Twin Decode(Value object);

}  // namespace berth::codec

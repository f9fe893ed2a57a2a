#pragma once

#include <optional>
#include <string>

#include "api/codec/value.h"
#include "api/meta.h"
#include "kube/runtime/event.h"

namespace berth::virtual_kubelet {

// An Event about a pod at the peer.
struct TwinEvent {
  static constexpr api::Kind kKind{"v1", "Event", "events"};

  api::ObjectMeta meta;
  std::string twin_name;
  kube::Event at_home;  // How it reads on the home pod.
};

size_t MemoryOf(const TwinEvent& event);

}  // namespace berth::virtual_kubelet

namespace berth::codec {

template <>
virtual_kubelet::TwinEvent Decode(Value object);

}  // namespace berth::codec

#pragma once

#include <optional>
#include <string>

#include "api/codec/value.h"
#include "controllers/offer/drain.h"
#include "controllers/offer/virtual_node.h"

namespace berth::codec {

template <>
offer::VirtualNode Decode(Value object);
template <>
offer::BoundPod Decode(Value object);

}  // namespace berth::codec

namespace berth::offer {

inline constexpr api::Kind kNodeLeaseKind{"coordination.k8s.io/v1", "Lease", "leases"};
inline constexpr std::string_view kNodeLeaseNamespace = "kube-node-lease";

std::string EncodeNewNode(const VirtualNode& node);

// Merge patches from one state of a Node to another, or nothing if that part is the same. The
// first fails with 409 if the Node has changed since `from`. The second is strategic, so that it
// leaves others' conditions alone.
std::optional<std::string> EncodeNodePatch(const VirtualNode& from, const VirtualNode& to);
std::optional<std::string> EncodeNodeStatusPatch(const VirtualNode& from, const VirtualNode& to);

// The Node's heartbeat, which serves both to create the Lease and to patch it.
std::string EncodeNodeLease(const api::ObjectMeta& node, Time now);

}  // namespace berth::offer

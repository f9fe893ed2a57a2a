#include "controllers/offer/node_codec.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/offer.h"
#include "api/time.h"

namespace berth::codec {

template <>
offer::VirtualNode Decode(Value object) {
  const auto decode_taint = [](Value taint) {
    return offer::VirtualNode::Taint{taint["key"].String(), taint["value"].String(),
                                     taint["effect"].String(), taint["timeAdded"].String()};
  };
  const Value status = object["status"];
  std::string address;
  for (const Value entry : status["addresses"].Items()) {
    if (entry["type"].View() == "InternalIP") address = entry["address"].String();
  }
  return {.meta = DecodeMeta(object["metadata"]),
          .spec = {.unschedulable = object["spec"]["unschedulable"].Bool(),
                   .taints = object["spec"]["taints"].Map(decode_taint)},
          .status = {.capacity = status["capacity"].ResourceList(),
                     .allocatable = status["allocatable"].ResourceList(),
                     .images = status["images"].Map(DecodeImage),
                     .conditions = DecodeConditions(status["conditions"]),
                     .address = address,
                     .port = status["daemonEndpoints"]["kubeletEndpoint"]["Port"].Integer(),
                     .kubelet_version = status["nodeInfo"]["kubeletVersion"].String()}};
}

template <>
offer::BoundPod Decode(Value object) {
  const Value metadata = object["metadata"];
  return {.meta = DecodeMeta(metadata),
          .released = metadata["deletionGracePeriodSeconds"].Integer(-1) == 0 &&
                      !metadata["finalizers"].Items().empty()};
}

}  // namespace berth::codec

namespace berth::offer {
namespace {

using nlohmann::json;

json EntryValue(const std::string& text) { return text; }
json EntryValue(api::Quantity quantity) { return quantity.ToString(); }

// The entries that differ, with null for those that go.
template <typename Value>
json ChangedEntries(const api::NameMap<Value>& from, const api::NameMap<Value>& to) {
  json changes = json::object();
  for (const auto& [key, value] : from) {
    if (!to.contains(key)) changes[key] = nullptr;
  }
  for (const auto& [key, value] : to) {
    const Value* old = api::Find(from, key);
    if (old == nullptr || *old != value) changes[key] = EntryValue(value);
  }
  return changes;
}

json MetadataAndSpecChanges(const VirtualNode& from, const VirtualNode& to) {
  json taints = json::array();
  for (const VirtualNode::Taint& taint : to.spec.taints) {
    taints.push_back({{"key", taint.key}, {"value", taint.value}, {"effect", taint.effect}});
    if (!taint.time_added.empty()) taints.back()["timeAdded"] = taint.time_added;
  }
  return {{"metadata",
           {{"labels", ChangedEntries(from.meta.labels, to.meta.labels)},
            {"annotations", ChangedEntries(from.meta.annotations, to.meta.annotations)}}},
          {"spec", {{"unschedulable", to.spec.unschedulable}, {"taints", taints}}}};
}

json StatusChanges(const VirtualNode::Status& from, const VirtualNode::Status& to) {
  json images = json::array();
  for (const api::Image& image : to.images) {
    images.push_back({{"names", image.names}, {"sizeBytes", image.size_bytes}});
  }
  api::Conditions conditions = to.conditions;
  std::erase_if(conditions, [&](const api::Condition& condition) {
    const api::Condition* old = api::FindCondition(from.conditions, condition.type);
    return old != nullptr && *old == condition;
  });
  json changes = {{"capacity", ChangedEntries(from.capacity, to.capacity)},
                  {"allocatable", ChangedEntries(from.allocatable, to.allocatable)},
                  {"images", images}};
  if (!conditions.empty()) changes["conditions"] = codec::Encode(conditions);
  if (from.address != to.address) {
    const json internal = {{"type", "InternalIP"}, {"address", to.address}};
    changes["addresses"] = to.address.empty() ? json() : json::array({internal});
  }
  if (from.port != to.port) changes["daemonEndpoints"]["kubeletEndpoint"]["Port"] = to.port;
  if (from.kubelet_version != to.kubelet_version) {
    changes["nodeInfo"]["kubeletVersion"] = to.kubelet_version;
  }
  return changes;
}

}  // namespace

std::string EncodeNewNode(const VirtualNode& node) {
  json object = MetadataAndSpecChanges({}, node);
  object["apiVersion"] = VirtualNode::kKind.api_version;
  object["kind"] = VirtualNode::kKind.name;
  object["metadata"]["name"] = node.meta.name;
  object["status"] = StatusChanges({}, node.status);
  return codec::Dump(object);
}

std::optional<std::string> EncodeNodePatch(const VirtualNode& from, const VirtualNode& to) {
  if (from.meta == to.meta && from.spec == to.spec) return std::nullopt;
  json patch = MetadataAndSpecChanges(from, to);
  patch["metadata"]["resourceVersion"] = from.meta.resource_version;
  return codec::Dump(patch);
}

std::optional<std::string> EncodeNodeStatusPatch(const VirtualNode& from, const VirtualNode& to) {
  if (from.status == to.status) return std::nullopt;
  return codec::Dump(
      {{"metadata", {{"uid", from.meta.uid}}}, {"status", StatusChanges(from.status, to.status)}});
}

std::string EncodeNodeLease(const api::ObjectMeta& node, Time now) {
  const json owner = {
      {"apiVersion", "v1"}, {"kind", "Node"}, {"name", node.name}, {"uid", node.uid}};
  return codec::Dump(
      {{"apiVersion", "coordination.k8s.io/v1"},
       {"kind", "Lease"},
       {"metadata", {{"name", node.name}, {"ownerReferences", json::array({owner})}}},
       {"spec",
        {{"holderIdentity", node.name},
         {"leaseDurationSeconds", 40},
         {"renewTime", api::FormatMicroTime(now)}}}});
}

}  // namespace berth::offer

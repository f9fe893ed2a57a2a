#include "api/codec/claim_writes.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/resource_claim.h"
#include "api/shield_pod.h"

namespace berth::codec {
namespace {

constexpr const char* kShieldRequest = "held";

nlohmann::json EncodeConsumer(const api::ResourceClaim::Consumer& it) {
  return {
      {"apiGroup", it.api_group}, {"resource", it.resource}, {"name", it.name}, {"uid", it.uid}};
}

}  // namespace

std::string EncodeClaimFinalizerPatch(const api::ObjectMeta& claim) {
  nlohmann::json patch;
  patch["metadata"]["uid"] = claim.uid;
  patch["metadata"]["finalizers"].push_back(kClaimFinalizer);
  return Dump(patch);
}

std::string EncodeClaimReservationPatch(const api::ObjectMeta& claim, const api::ObjectMeta& pod,
                                        const api::DeviceAllocation* allocation) {
  nlohmann::json patch;
  patch["metadata"]["uid"] = claim.uid;
  patch["status"]["reservedFor"].push_back(EncodeConsumer({"", "pods", pod.name, pod.uid}));
  if (allocation != nullptr) patch["status"]["allocation"] = Encode(*allocation);
  return Dump(patch);
}

std::string EncodeClaimReleasePatch(const api::ResourceClaim& claim) {
  nlohmann::json patch;
  patch["metadata"]["resourceVersion"] = claim.meta.resource_version;
  if (!claim.allocation) patch["status"] = {{"allocation", nullptr}, {"devices", nullptr}};
  nlohmann::json& consumers = patch["status"]["reservedFor"];
  for (const api::ResourceClaim::Consumer& it : claim.reserved_for)
    consumers.push_back(EncodeConsumer(it));
  return Dump(patch);
}

std::string EncodeShieldClaim(const std::string& name, const std::string& device_class) {
  nlohmann::json claim = {{"apiVersion", api::ResourceClaim::kKind.api_version},
                          {"kind", api::ResourceClaim::kKind.name}};
  claim["metadata"]["name"] = name;
  claim["metadata"]["labels"][api::ShieldPod::kShieldLabel] = "true";
  claim["spec"]["devices"]["requests"].push_back(
      {{"name", kShieldRequest}, {"exactly", {{"deviceClassName", device_class}}}});
  return Dump(claim);
}

std::string EncodeShieldAllocationPatch(const api::DeviceId& device, const std::string& node) {
  const api::Requirement is_the_node{.key = "metadata.name", .values = {node}};
  nlohmann::json patch;
  patch["status"]["allocation"] =
      Encode(api::DeviceAllocation{.results = {{kShieldRequest, device}},
                                   .node_selector = api::NodeSelector{{.fields = {is_the_node}}}});
  return Dump(patch);
}

}  // namespace berth::codec

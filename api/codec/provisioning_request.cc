#include "api/codec/provisioning_request.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"

namespace berth::codec {
namespace {

api::ProvisioningRequest::PodSet DecodePodSet(Value set) {
  return {set["podTemplateRef"]["name"].Required().Name(api::CheckDnsSubdomain),
          set["count"].Required().IntegerIn(1, INT32_MAX, 1)};
}

}  // namespace

template <>
api::ProvisioningRequest Decode(Value object) {
  const Value spec = object["spec"];
  api::ProvisioningRequest request{.meta = DecodeMeta(object["metadata"]),
                                   .class_name = spec["provisioningClassName"].String(),
                                   .parameters = spec["parameters"].StringMap(),
                                   .pod_sets = spec["podSets"].Map(DecodePodSet)};
  if (request.pod_sets.empty()) spec["podSets"].Reject("Required value");
  request.errors = object.errors();
  request.conditions = DecodeConditions(object["status"]["conditions"]);
  return request;
}

std::string EncodeConditionsPatch(const api::ObjectMeta& request,
                                  const api::Conditions& conditions) {
  nlohmann::json encoded = Encode(conditions);
  for (nlohmann::json& it : encoded) it.emplace("message", "");  // The schema requires one.
  return Dump({{"metadata", {{"uid", request.uid}, {"resourceVersion", request.resource_version}}},
               {"status", {{"conditions", std::move(encoded)}}}});
}

}  // namespace berth::codec

#include "api/codec/resource_claim.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "api/codec/testing.h"

namespace berth::codec {
namespace {

api::ResourceClaim::Spec ClaimSpecOf(const std::string& devices) {
  return DecodeYaml<api::ResourceClaim>("{spec: {devices: {" + devices + "}}}").spec;
}

TEST(ResourceClaim, RequestsBecomeAlternativesUnderTheNamesOfTheirResults) {
  const api::ResourceClaim::Spec spec = ClaimSpecOf(R"(requests: [
      {name: a, exactly: {deviceClassName: gpu, allocationMode: All, adminAccess: true}},
      {name: b, firstAvailable: [{name: x, deviceClassName: nic, count: 2, selectors: [{cel: {expression: e}}]}]}],
      constraints: [{requests: [b/x], matchAttribute: a.io/numa}])");
  EXPECT_EQ(
      spec,
      (api::ResourceClaim::Spec{
          .requests =
              {{"a", {{.name = "a", .device_class = "gpu", .all = true, .admin_access = true}}},
               {"b", {{.name = "b/x", .device_class = "nic", .selectors = {"e"}, .count = 2}}}},
          .constraints = {{{"b/x"}, {"a.io", "numa"}}}}));
}

TEST(ResourceClaim, AFieldOfAGateThatIsOffIsNamed) {
  const auto field_in = [](const std::string& more) {
    return ClaimSpecOf("requests: [{name: a, exactly: {deviceClassName: c, " + more + "}}]")
        .unsupported_field;
  };
  EXPECT_EQ(field_in("tolerations: []"), "");
  EXPECT_EQ(field_in("tolerations: [{key: k}]"), "devices.requests[0].exactly.tolerations");
  EXPECT_EQ(field_in("capacity: {requests: {m: 1}}"), "devices.requests[0].exactly.capacity");
  EXPECT_EQ(field_in("allocationMode: Some"), "devices.requests[0].exactly.allocationMode");
  EXPECT_EQ(ClaimSpecOf("requests: [{name: a}]").unsupported_field, "devices.requests[0]");
  EXPECT_EQ(DecodeYaml<api::ResourceClaimTemplate>(
                "{spec: {spec: {devices: {constraints: [{distinctAttribute: a.io/b}]}}}}")
                .spec.unsupported_field,
            "devices.constraints[0].distinctAttribute");
}

TEST(ResourceClaim, AnAllocationReadsBackAsItWasWritten) {
  const api::DeviceAllocation allocation{
      .results = {{"a", {"a.io", "rack/1", "d0"}}, {"b/x", {"a.io", "p", "d1"}, true}},
      .node_selector = api::NodeSelector{{.fields = {{.key = "metadata.name", .values = {"n1"}}}}},
      .config = {{api::DeviceConfig::Source::kClass, {"a"}, "a.io", R"({"x":1})"},
                 {api::DeviceConfig::Source::kClaim, {}, "a.io", "{}"}}};
  const auto claim = DecodeYaml<api::ResourceClaim>(
      "{status: {reservedFor: [{resource: pods, name: p, uid: u}], allocation: " +
      Encode(allocation).dump() + "}}");
  EXPECT_EQ(claim.allocation, allocation);
  EXPECT_THAT(claim.reserved_for,
              testing::ElementsAre(api::ResourceClaim::Consumer{"", "pods", "p", "u"}));
}

}  // namespace
}  // namespace berth::codec

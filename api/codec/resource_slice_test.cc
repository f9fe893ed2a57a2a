#include "api/codec/resource_slice.h"

#include <gmock/gmock.h>

#include "api/codec/testing.h"

namespace berth::codec {
namespace {

std::vector<api::Device> DevicesOfSlice(const std::string& spec) {
  return DecodeYaml<api::ResourceSlice>("{spec: {driver: a.io, pool: {name: p}, " + spec + "}}")
      .devices;
}

TEST(ResourceSlice, NamesGetTheDriversDomainAndLikeDevicesShareThem) {
  const std::vector<api::Device> devices = DevicesOfSlice(R"(nodeName: n1, devices: [
      {name: d0, attributes: {index: {int: 0}, b.io/v: {version: 1.2.3}}, capacity: {memory: {value: 1Ki}}},
      {name: d1, attributes: {b.io/v: {version: 1.2.4}, a.io/index: {int: 1}}}])");
  EXPECT_EQ(devices[0].attributes.names, devices[1].attributes.names);
  EXPECT_THAT(devices[1].attributes.Find("a.io", "index"),
              testing::Pointee(api::DeviceAttribute(int64_t{1})));
  EXPECT_EQ(devices[1].attributes.Find("a.io", "v"), nullptr);
  EXPECT_EQ(devices[0].capacity.Find("a.io", "memory")->Units(), 1024);
  EXPECT_EQ(devices[1].capacity.Find("a.io", "memory"), nullptr);
}

TEST(ResourceSlice, AFieldOfAGateThatIsOffIsNamedOnItsDeviceAlone) {
  std::vector<std::string_view> fields;
  for (const api::Device& device : DevicesOfSlice(R"(allNodes: true, devices: [
      {name: a, taints: [{key: k}]}, {name: b, taints: [], allowMultipleAllocations: false},
      {name: c, consumesCounters: [{counterSet: s}]}, {name: d, allowMultipleAllocations: true},
      {name: e, bindingConditions: [x]}, {name: f, capacity: {m: {value: 1, requestPolicy: {}}}}])")) {
    fields.push_back(device.unsupported_field);
  }
  EXPECT_THAT(fields,
              testing::ElementsAre("taints", "", "consumesCounters", "allowMultipleAllocations",
                                   "bindingConditions", "capacity.requestPolicy"));
  EXPECT_EQ(DevicesOfSlice("perDeviceNodeSelection: true, devices: [{name: a, nodeName: n1}]")[0]
                .unsupported_field,
            "perDeviceNodeSelection");
}

}  // namespace
}  // namespace berth::codec

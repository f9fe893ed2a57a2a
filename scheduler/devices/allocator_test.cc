#include "scheduler/devices/allocator.h"

#include <set>

#include <gmock/gmock.h>

#include "api/codec/resource_claim.h"
#include "base/text.h"
#include "scheduler/devices/testing.h"

namespace berth::scheduler::devices {
namespace {

using ::testing::HasSubstr;

constexpr const char* kNoDevicesReason = "cannot allocate all claims";

std::string Exactly(std::string_view name, std::string_view fields = "") {
  return fmt::format("{{name: {}, exactly: {{deviceClassName: any, {}}}}}", name, fields);
}

std::string Where(std::string_view test) {
  return fmt::format(R"(selectors: [{{cel: {{expression: "device.attributes['a.io'].{}"}}}}])",
                     test);
}

std::string Asking(const std::vector<std::string>& requests, std::string_view more = "") {
  return fmt::format("requests: [{}], {}", Join(requests, ", "), more);
}

class DeviceAllocator : public ::testing::Test {
 protected:
  DeviceAllocator() { inventory_.Apply(ClassFrom("any")); }

  // Devices d0, d1 and so on, with the attributes `index` and, unless it is negative, `numa`.
  void AddDevices(const std::string& node, const std::vector<int>& numas) {
    std::string list;
    for (size_t i = 0; i < numas.size(); ++i) {
      list += fmt::format("{{name: d{0}, attributes: {{index: {{int: {0}}}, {1}}}}},", i,
                          numas[i] < 0 ? "" : fmt::format("numa: {{int: {}}}", numas[i]));
    }
    AddSlice(node, PoolField(node), node, list);
  }

  void AddSlice(const std::string& name, const std::string& pool, const std::string& node,
                const std::string& devices) {
    inventory_.Apply(
        SliceFrom(name, fmt::format("{} nodeName: {}, devices: [{}]", pool, node, devices)));
  }

  // "request=device" for each result with "|" between claims, or the reason, or the error.
  std::string Ask(const std::vector<std::string>& specs,
                  const api::ObjectMeta& node = {.name = "n1"}) {
    std::vector<api::ResourceClaim> claims;
    claims.reserve(specs.size());
    std::vector<const api::ResourceClaim*> pointers;
    pointers.reserve(specs.size());
    for (const std::string& spec : specs) {
      pointers.push_back(&claims.emplace_back(codec::DecodeYaml<api::ResourceClaim>(
          "{metadata: {name: c, namespace: ns}, spec: {devices: {" + spec + "}}}")));
    }
    const Result<Allocator> allocator = Allocator::Prepare(inventory_, pointers);
    if (!allocator) return "refused: " + allocator.error().message;
    const auto is_busy = [&](DeviceNumber it) {
      return busy_.contains(inventory_.IdOf(it).device);
    };
    const Result<Allocations> result = allocator->Allocate(node, is_busy);
    if (!result) return "error: " + result.error().message;
    EXPECT_EQ(allocator->Fits(node, is_busy), result->fit);
    if (!result->fit.fits()) return result->fit.Reason();
    last_ = result->claims;
    std::vector<std::string> words;
    for (const api::DeviceAllocation& claim : last_) {
      if (!words.empty()) words.emplace_back("|");
      for (const auto& it : claim.results) words.push_back(it.request + "=" + it.id.device);
    }
    return Join(words, " ");
  }

  const std::string all_ = Asking({Exactly("r", "allocationMode: All")});
  Inventory inventory_;
  std::set<std::string> busy_;
  std::vector<api::DeviceAllocation> last_;
};

TEST_F(DeviceAllocator, ACountTakesTheFirstFreeDevicesAndAllNeedsEveryOne) {
  AddDevices("n1", {0, 0, 0});
  EXPECT_EQ(Ask({all_}), "r=d0 r=d1 r=d2");
  EXPECT_EQ(Ask({all_}, {.name = "empty"}), kNoDevicesReason);
  busy_ = {"d0"};
  EXPECT_EQ(Ask({all_}), kNoDevicesReason);
  EXPECT_EQ(Ask({Asking({Exactly("r", "count: 2")})}), "r=d1 r=d2");
  EXPECT_EQ(Ask({Asking({Exactly("r", "count: 3")})}), kNoDevicesReason);
}

TEST_F(DeviceAllocator, AdminAccessGetsBusyDevicesButThePodsLaterClaimsGetOthers) {
  AddDevices("n1", {0, 0, 0});
  busy_ = {"d0"};
  EXPECT_EQ(Ask({Asking({Exactly("a", "count: 2, adminAccess: true")}), Asking({Exactly("r")})}),
            "a=d0 a=d1 | r=d2");
  EXPECT_TRUE(last_.at(0).results.at(0).admin_access);
}

TEST_F(DeviceAllocator, AnAlternativeGivesWayToALaterClaim) {
  AddDevices("n1", {0, 0});
  const std::string either = Asking({R"({name: r, firstAvailable: [
      {name: two, deviceClassName: any, count: 2}, {name: one, deviceClassName: any}]})"});
  EXPECT_EQ(Ask({either}), "r/two=d0 r/two=d1");
  EXPECT_EQ(Ask({either, Asking({Exactly("s", Where("index == 0"))})}), "r/one=d1 | s=d0");
}

TEST_F(DeviceAllocator, AHopelessSearchEndsByCountingAndNotAtTheStepLimit) {
  AddDevices("n1", std::vector(31, 0));
  EXPECT_EQ(Ask({Asking({Exactly("r", "count: 32")})}), kNoDevicesReason);
  EXPECT_EQ(Ask({Asking({Exactly("r", "count: 16"), Exactly("s", "count: 16")})}),
            kNoDevicesReason);
  EXPECT_EQ(Ask(std::vector(32, Asking({Exactly("r")}))), kNoDevicesReason);
  EXPECT_THAT(Ask({Asking({Exactly("r", "count: 15"), Exactly("s", Where("index == 0"))})}),
              ::testing::EndsWith("r=d15 s=d0"));
}

TEST_F(DeviceAllocator, ASearchThatCountingCannotShortenStopsAtTheStepLimit) {
  std::vector<int> numas(40);
  for (int i = 0; i < 40; ++i) numas[i] = i;
  AddDevices("n1", numas);
  EXPECT_THAT(Ask({Asking({Exactly("r", "count: 15"), Exactly("s"), Exactly("t")},
                          "constraints: [{requests: [s, t], matchAttribute: a.io/numa}]")}),
              HasSubstr("within 100000 steps"));
}

TEST_F(DeviceAllocator, AClaimHoldsAtMost32Devices) {
  AddDevices("n1", std::vector(40, 0));
  EXPECT_THAT(Ask({Asking({Exactly("r", "count: 30"), Exactly("s", "count: 3")})}),
              HasSubstr("refused: claim ns/c asks for more than the 32"));
  EXPECT_EQ(Ask({all_}), "cannot allocate more than 32 devices to a claim");
  EXPECT_EQ(
      Ask({Asking(
          {R"({name: r, firstAvailable: [{name: all, deviceClassName: any, allocationMode: All},
                                                       {name: one, deviceClassName: any}]})"})}),
      "r/one=d0");
  Ask({Asking({Exactly("r", "count: 32")}), Asking({Exactly("r", "count: 8")})});
  EXPECT_EQ(last_.at(1).results.size(), 8);
}

TEST_F(DeviceAllocator, AnIncompletePoolRefusesAllOnlyOnItsOwnNode) {
  AddSlice("s", PoolField("p", 1, 2), "n1", "{name: a}");
  AddDevices("n2", {0});
  EXPECT_THAT(Ask({all_}), HasSubstr("a pool that is incomplete"));
  EXPECT_EQ(Ask({all_}, {.name = "n2"}), "r=d0");
  EXPECT_EQ(Ask({Asking({Exactly("r")})}), "r=a");
}

TEST_F(DeviceAllocator, APoolWithSlicesForTwoNodesIsComplete) {
  AddSlice("s1", PoolField("p", 1, 2), "n1", "{name: a}");
  AddSlice("s2", PoolField("p", 1, 2), "n2", "{name: b}");
  EXPECT_EQ(Ask({all_}), "r=a");
  EXPECT_EQ(Ask({all_}, {.name = "n2"}), "r=b");
}

TEST_F(DeviceAllocator, SlicesThatDisagreeOnTheirCountRefuseAllInEitherOrder) {
  for (const int first : {2, 3}) {
    AddSlice("s1", PoolField("p", 1, first), "n1", "{name: a}");
    AddSlice("s2", PoolField("p", 1, 5 - first), "n1", "{name: b}");
    EXPECT_THAT(Ask({all_}), HasSubstr("a pool that is incomplete"));
  }
}

TEST_F(DeviceAllocator, AMissingAttributeIsAnErrorThatNamesTheExpressionAndTheKey) {
  AddDevices("n1", {0, -1, 0});
  const std::string error =
      "error: claim ns/c, request r: selector \"device.attributes['a.io'].numa == 0\" "
      "fails on device a.io/n1/d1: no such key: numa";
  const std::string two = Exactly("r", "count: 2, " + Where("numa == 0"));
  EXPECT_EQ(Ask({Asking({two})}), error);
  EXPECT_EQ(Ask({Asking({two, Exactly("s")})}), error);
  EXPECT_EQ(Ask({Asking({Exactly("r", "count: 9, " + Where("numa == 0")), Exactly("s")})}), error);
  EXPECT_EQ(Ask({Asking({Exactly("r", "allocationMode: All, " + Where("numa == 0"))})}), error);
  EXPECT_EQ(Ask({Asking({Exactly("other", "count: 2")})}), "other=d0 other=d1");
  busy_ = {"d1"};
  EXPECT_EQ(Ask({Asking({two})}), "r=d0 r=d2");
}

TEST_F(DeviceAllocator, BackingOutOfADeviceUndoesItsConstraint) {
  AddDevices("n1", {0, -1, 1, 2, 1});
  const std::string same = "constraints: [{matchAttribute: a.io/numa}]";
  EXPECT_EQ(Ask({Asking({Exactly("r"), Exactly("s")}, same)}), "r=d2 s=d4");
  EXPECT_EQ(Ask({Asking({Exactly("r", "count: 2")}, same)}), "r=d2 r=d4");
  EXPECT_EQ(Ask({Asking({Exactly("r", "count: 3")}, same)}), kNoDevicesReason);
}

TEST_F(DeviceAllocator, WhatBerthCannotFollowIsNamed) {
  AddSlice("s", PoolField("p"), "n1", "{name: a, taints: [{key: k}]}, {name: b}");
  EXPECT_EQ(Ask({Asking({Exactly("r")})}), "r=b");
  EXPECT_THAT(Ask({Asking({Exactly("r", "count: 2")})}), HasSubstr("devices with taints"));
  EXPECT_THAT(Ask({all_}), HasSubstr("devices with taints"));
  EXPECT_THAT(Ask({Asking({Exactly("r", "tolerations: [{key: k}]")})}),
              HasSubstr("exactly.tolerations"));
  inventory_.Apply(ClassFrom("any", "selectors: [{cel: {expression: 1u == 1u}}]"));
  EXPECT_THAT(Ask({all_}), HasSubstr("of device class any: an unsigned integer is outside"));
  inventory_.Remove(*ClassFrom("any"));
  EXPECT_EQ(Ask({all_}), "refused: claim ns/c, request r: device class any does not exist");
}

TEST_F(DeviceAllocator, AnAllocationSelectsTheNodesThatReachAllOfItsDevices) {
  const api::ObjectMeta racked{.name = "n2", .labels = {{"rack", "1"}}};
  inventory_.Apply(
      SliceFrom("all", PoolField("all") + "allNodes: true, devices: [{name: global}]"));
  inventory_.Apply(SliceFrom("rack", PoolField("rack") + R"(devices: [{name: racked}],
      nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: rack, operator: In, values: ['1']}]}]})"));
  AddDevices("n1", {0});
  ASSERT_EQ(Ask({all_}, {.name = "n3"}), "r=global");
  EXPECT_EQ(last_[0].node_selector, std::nullopt);
  ASSERT_EQ(Ask({all_}, racked), "r=global r=racked");
  EXPECT_EQ(last_[0].node_selector,
            (api::NodeSelector{{.labels = {{.key = "rack", .values = {"1"}}}}}));
  ASSERT_EQ(Ask({all_}), "r=d0 r=global");
  EXPECT_EQ(last_[0].node_selector,
            (api::NodeSelector{{.fields = {{.key = "metadata.name", .values = {"n1"}}}}}));
}

TEST_F(DeviceAllocator, AnAllocationHasTheConfigOfItsClassesAndThenOfItsClaim) {
  AddDevices("n1", {0, 0});
  inventory_.Apply(ClassFrom("any", "config: [{opaque: {driver: a.io, parameters: {a: 1}}}]"));
  Ask({Asking({Exactly("r"), Exactly("s")},
              "config: [{requests: [s], opaque: {driver: a.io, parameters: {a: 2}}}]")});
  using Source = api::DeviceConfig::Source;
  EXPECT_EQ(last_.at(0).config,
            (std::vector<api::DeviceConfig>{{Source::kClass, {"r", "s"}, "a.io", R"({"a":1})"},
                                            {Source::kClaim, {"s"}, "a.io", R"({"a":2})"}}));
}

}  // namespace
}  // namespace berth::scheduler::devices

#include "scheduler/devices/inventory.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "scheduler/devices/testing.h"

namespace berth::scheduler::devices {
namespace {

class DeviceInventory : public ::testing::Test {
 protected:
  DeviceInventory() { inventory_.Apply(ClassFrom("any")); }

  std::string Reached(const api::ObjectMeta& node) const {
    std::vector<std::string> names;
    for (const DeviceNumber number : inventory_.ReachableFrom(node)) {
      EXPECT_TRUE(inventory_.Reaches(node, number));
      names.push_back(inventory_.IdOf(number).device);
    }
    return Join(names, " ");
  }

  void SetLocal(const std::string& devices) {
    inventory_.Apply(SliceFrom("s", PoolField("p") + "nodeName: n1, devices: [" + devices + "]"));
  }
  DeviceNumber NumberOf(const std::string& name) const {
    return inventory_.Find({"a.io", "p", name}).value();
  }
  Matcher MatcherOf(const std::string& selector) const {
    return inventory_.MatcherFor("any", {&selector, 1}).value();
  }

  Inventory inventory_;
};

TEST_F(DeviceInventory, ANodeReachesItsOwnDevicesAndTheSharedOnesThatSelectIt) {
  SetLocal("{name: local}");
  inventory_.Apply(
      SliceFrom("all", PoolField("all") + "allNodes: true, devices: [{name: global}]"));
  inventory_.Apply(SliceFrom("rack", PoolField("rack/1") + R"(devices: [{name: racked}],
      nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: rack, operator: Exists}]}]})"));
  EXPECT_EQ(Reached({.name = "n1"}), "local global");
  EXPECT_EQ(Reached({.name = "n2", .labels = {{"rack", "1"}}}), "global racked");
  EXPECT_FALSE(inventory_.Reaches({.name = "n2"}, NumberOf("local")));
  const api::DeviceId racked{"a.io", "rack/1", "racked"};
  EXPECT_EQ(inventory_.IdOf(inventory_.Find(racked).value()), racked);
  inventory_.Remove(api::ResourceSlice{{.name = "all"}});
  EXPECT_EQ(Reached({.name = "n1"}), "local");
}

TEST_F(DeviceInventory, OnlyTheHighestGenerationOfAPoolCounts) {
  const auto newer = SliceFrom("newer", PoolField("p", 2) + "nodeName: n2, devices: [{name: new}]");
  SetLocal("{name: old}");
  inventory_.Apply(newer);
  EXPECT_EQ(Reached({.name = "n1"}), "");
  EXPECT_EQ(Reached({.name = "n2"}), "new");
  inventory_.Remove(*newer);
  EXPECT_EQ(Reached({.name = "n1"}), "old");
  EXPECT_EQ(Reached({.name = "n2"}), "");
}

TEST_F(DeviceInventory, ASliceThatComesBackInAnotherPoolLeavesItsOldOne) {
  SetLocal("{name: a}");
  inventory_.Apply(SliceFrom("s", PoolField("q") + "nodeName: n1, devices: [{name: b}]"));
  EXPECT_EQ(Reached({.name = "n1"}), "b");
}

TEST_F(DeviceInventory, APoolThatNamesADeviceTwiceOffersNothingAndStopsNoOther) {
  SetLocal("{name: a}, {name: a}");
  inventory_.Apply(SliceFrom("other", PoolField("q") + "nodeName: n1, devices: [{name: b}]"));
  EXPECT_EQ(Reached({.name = "n1"}), "b");
  EXPECT_TRUE(inventory_.LocalTo("n1").has_incomplete_pool);
}

TEST_F(DeviceInventory, ANumberLastsWhileItsDeviceIsOfferedOrRetained) {
  const DeviceNumber early = inventory_.Retain({"a.io", "p", "a"});
  SetLocal("{name: b}, {name: a}");
  const DeviceNumber other = NumberOf("b");
  SetLocal("{name: c}, {name: b}");
  EXPECT_EQ(inventory_.DeviceOf(early), nullptr);
  EXPECT_EQ(NumberOf("a"), early);
  EXPECT_EQ(NumberOf("b"), other);
  inventory_.Release(early);
  EXPECT_FALSE(inventory_.Find({"a.io", "p", "a"}));
  for (int i = 0; i < 20; ++i) SetLocal(fmt::format("{{name: d{}}}", i));
  EXPECT_EQ(inventory_.number_limit(), 3);
}

TEST_F(DeviceInventory, AVerdictIsKeptUntilItsSliceChanges) {
  const std::string selector = "device.attributes['a.io'].ok";
  SetLocal("{name: a, attributes: {ok: {bool: true}}}");
  const Matcher kept = MatcherOf(selector);
  for (int i = 0; i < 3; ++i) {
    inventory_.Apply(SliceFrom("sibling", PoolField("p") + "nodeName: n2"));
    EXPECT_TRUE(MatcherOf(selector).Accepts(NumberOf("a")));
  }
  EXPECT_EQ(inventory_.selector_cache().evaluations(), 1);
  SetLocal("{name: a, attributes: {ok: {bool: false}}}");
  EXPECT_EQ(kept.Judge(NumberOf("a")), Verdict::kNoMatch);
  const DeviceNumber reused = NumberOf("a");
  SetLocal("");
  SetLocal("{name: b}");
  ASSERT_EQ(NumberOf("b"), reused);
  EXPECT_EQ(kept.Judge(reused), Verdict::kError);
}

TEST_F(DeviceInventory, TheCacheIsBoundedAndKeepsWhatIsInUse) {
  SetLocal("{name: a}");
  const Matcher evicted = MatcherOf("1 == 1");
  for (size_t i = 0; i < 2 * SelectorCache::kCapacity; ++i) {
    EXPECT_TRUE(MatcherOf("true").Accepts(NumberOf("a")));
    MatcherOf(fmt::format("{} == 0", i));
  }
  EXPECT_EQ(inventory_.selector_cache().size(), SelectorCache::kCapacity);
  EXPECT_EQ(inventory_.selector_cache().evaluations(), 1);
  EXPECT_TRUE(evicted.Accepts(NumberOf("a")));
}

}  // namespace
}  // namespace berth::scheduler::devices

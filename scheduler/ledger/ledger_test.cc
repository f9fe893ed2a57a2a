#include "scheduler/ledger/ledger.h"

#include <gtest/gtest.h>

#include "scheduler/ledger/what_if.h"
#include "testing/rig/builders.h"

namespace berth::scheduler {
namespace {

class LedgerTest : public ::testing::Test {
 protected:
  LedgerTest() {
    node = ledger.SetNode(std::make_shared<api::Node>(testing::MakeNode("a", "cpu: 8")));
  }

  void Hold(int64_t cpu) { ledger.SetHeld(slot, ledger.Measure({.requests = {{"cpu", cpu}}})); }
  void Add(std::string_view name, std::string_view requests, const std::optional<SlotKey>& in) {
    ledger.SetPod(std::make_shared<api::Pod>(testing::MakePod(name, requests)), "a", in);
  }
  int64_t Used() const { return ledger.Used(resource::kCpu)[node]; }

  Ledger ledger;
  NodeIndex node;
  const SlotKey slot{"launch", 0, "shop", "a"};
};

TEST_F(LedgerTest, ASlotCountsTheMoreOfWhatItHoldsAndWhatClaimsIt) {
  Hold(4000);
  Add("small", "cpu: 3", slot);
  EXPECT_EQ(Used(), 4000);
  Add("more", "cpu: 2", slot);
  EXPECT_EQ(Used(), 5000);
}

TEST_F(LedgerTest, AClaimFromAnotherNamespaceTakesNothingFromTheSlot) {
  Hold(4000);
  Add("thief", "cpu: 3", SlotKey{"launch", 0, "other", "a"});
  EXPECT_EQ(Used(), 7000);
}

TEST_F(LedgerTest, PodsOutliveTheirNodeAndCountWhenItReturns) {
  Add("web", "cpu: 3", std::nullopt);
  ledger.RemoveNode("a");
  EXPECT_EQ(ledger.nodes().count(), 0);
  node = ledger.SetNode(std::make_shared<api::Node>(testing::MakeNode("a", "cpu: 2")));
  EXPECT_EQ(Used(), 3000);
  EXPECT_EQ(ledger.Allocatable(resource::kCpu)[node], 2000);
}

TEST_F(LedgerTest, AWhatIfLeavesNoTrace) {
  Hold(4000);
  {
    WhatIf what_if(ledger);
    what_if.Release(slot);
    EXPECT_EQ(Used(), 0);
  }
  EXPECT_EQ(Used(), 4000);
}

TEST_F(LedgerTest, AWhatIfPutsEveryPodBackHoweverOftenItWasMoved) {
  const NodeIndex other = ledger.SetNode(std::make_shared<api::Node>(testing::MakeNode("b", "")));
  Hold(4000);
  Add("claimant", "cpu: 3", slot);
  Add("mover", "cpu: 1", std::nullopt);
  Add("returner", "cpu: 2", std::nullopt);
  {
    WhatIf what_if(ledger);
    Resident mover = *ledger.FindPod("mover");
    const Resident returner = *ledger.FindPod("returner");
    what_if.Remove(*ledger.FindPod("claimant"));
    what_if.Release(slot);
    what_if.Remove(mover);
    mover.node = other;
    what_if.Add(mover);
    what_if.Remove(returner);
    what_if.Add(returner);
    for (const char* name : {"guest", "passer"}) {
      what_if.Add({std::make_shared<api::Pod>(testing::MakePod(name, "cpu: 8")), node});
    }
    what_if.Remove(*ledger.FindPod("passer"));
    EXPECT_EQ(Used(), 10'000);
  }
  EXPECT_EQ(Used(), 7000);
  EXPECT_EQ(ledger.Used(resource::kCpu)[other], 0);
  EXPECT_EQ(ledger.FindRoom(slot)->claimed[resource::kCpu], 3000);
  EXPECT_EQ(ledger.pod_count(), 3);
}

}  // namespace
}  // namespace berth::scheduler

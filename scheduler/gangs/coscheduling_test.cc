#include <gmock/gmock.h>

#include "api/gang.h"
#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class LabelledGangs : public ::testing::Test, public Rig {
 protected:
  LabelledGangs() { Set(MakeNode("a", "cpu: 4")); }

  // Pods of one CPU, named such as red-0.
  void Join(std::string_view gang, int index, std::string_view spec = "") {
    Set(MakeOwner(fmt::format("{}-{}", gang, index), "cpu: 1",
                  fmt::format("metadata: {{labels: {{{}: {}, {}: '3'}}}}, spec: {{{}}}",
                              api::kGangNameKey, gang, api::kGangSizeKey, spec)));
  }
  void JoinAll(std::string_view gang, std::string_view spec = "") {
    for (int i = 0; i < 3; ++i) Join(gang, i, spec);
  }
  std::string NodesOf(const std::string& gang) const {
    return NodeOf(gang + "-0") + NodeOf(gang + "-1") + NodeOf(gang + "-2");
  }
};

TEST_F(LabelledGangs, NothingIsHeldUntilEnoughPodsExist) {
  Join("red", 0);
  Join("red", 1);
  EXPECT_EQ(Used("a"), 0);
  EXPECT_EQ(MessageOf("red-1"), "waiting for its gang red, which has 2 of 3 pods");
  Join("red", 2);
  EXPECT_EQ(NodesOf("red"), "aaa");
}

TEST_F(LabelledGangs, OfTwoThatCannotBothFitOneRunsAndTheOtherHoldsNothingUntilItsTurn) {
  for (int i = 0; i < 3; ++i) {
    Join("red", i);
    Join("blue", i);
  }
  EXPECT_EQ(NodesOf("red") + "/" + NodesOf("blue"), "aaa/");
  EXPECT_EQ(Used("a"), 3000);
  EXPECT_THAT(MessageOf("blue-0"),
              HasSubstr("doesn't fit: 0/1 nodes are available: 1 Insufficient cpu"));
  Delete("red-0");
  Delete("red-1");
  EXPECT_EQ(NodesOf("blue"), "aaa");
}

TEST_F(LabelledGangs, AMemberNeverCountsOnEvictingAnother) {
  Set(MakeNode("a", "cpu: 2"));
  Set(MakePod("bystander", "cpu: 1"));
  Join("red", 0);
  Join("red", 1, "priority: 5");
  Join("red", 2, "priority: 9");
  EXPECT_THAT(Victims(), IsEmpty());
}

TEST_F(LabelledGangs, AMemberThatAnotherSchedulerBindsWakesTheRest) {
  Join("red", 0);
  Join("red", 1);
  Join("red", 2, "schedulerName: other, nodeName: a");
  Advance(10s);
  EXPECT_EQ(NodesOf("red"), "aaa");
}

TEST_F(LabelledGangs, WhatHelpsAnyMemberWakesTheGang) {
  Set(MakePod("filler", "cpu: 4"));
  JoinAll("red");
  Join("red", 3, "nodeSelector: {disk: ssd}");
  Delete("filler");
  Advance(10s);
  EXPECT_EQ(NodesOf("red"), "aaa");
}

TEST_F(LabelledGangs, TheLastPodOfAJobCountsThoseThatHaveSucceeded) {
  Join("red", 0);
  pods.at("red-0").meta.controller = {"Job", "train", "train"};
  Set(pods.at("red-0"));
  Set(MakeObject<api::Job>("train", "status: {succeeded: 3}"));
  Advance(10s);
  EXPECT_EQ(NodeOf("red-0"), "a");
}

TEST_F(LabelledGangs, TwoThatFitNowhereDoNotKeepWakingEachOther) {
  Set(MakeNode("a", "cpu: 2"));
  JoinAll("red");
  JoinAll("blue");
  const int attempts = AttemptsOf("red-0");
  Advance(1min);
  EXPECT_EQ(AttemptsOf("red-0"), attempts);
}

TEST_F(LabelledGangs, PodsBeyondTheMinimumGoOneByOne) {
  JoinAll("red");
  Join("red", 3);
  Join("red", 4);
  EXPECT_EQ(NodeOf("red-3") + "/" + NodeOf("red-4"), "a/");
}

TEST_F(LabelledGangs, OneThatCouldNotRunAnywayEvictsNobody) {
  Set(MakePod("low", "cpu: 2"));
  Set(MakePod("peer", "cpu: 2", "spec: {priority: 9}"));
  JoinAll("red", "priority: 9");
  EXPECT_THAT(Victims(), IsEmpty());
}

TEST_F(LabelledGangs, TheOthersWaitAtPermitWhileOnePreempts) {
  Set(MakePod("low", "cpu: 2"));
  JoinAll("red", "priority: 9");
  ASSERT_THAT(Victims(), ElementsAre("low"));
  EXPECT_EQ(NodesOf("red"), "");
  EXPECT_EQ(Used("a"), 4000);
  Delete("low");
  EXPECT_EQ(NodesOf("red"), "aaa");
}

TEST_F(LabelledGangs, TheWaitEndsOnTime) {
  Set(MakePod("low", "cpu: 2"));
  JoinAll("red", "priority: 9");
  Advance(60s);
  EXPECT_EQ(Used("a"), 2000);
  EXPECT_THAT(MessageOf("red-0"), HasSubstr("did not get 3 pods placed in time"));
}

TEST_F(LabelledGangs, TheyClaimSlotsTogetherOrNotAtAll) {
  Set(MakeNode("a", "cpu: 2"));
  Set(MakeReservation("launch", "cpu: 1", "count: 3"));
  JoinAll("red");
  EXPECT_EQ(StatusOf("launch").slots.at(0).pod_uid, "");
  Set(MakeNode("a", "cpu: 3"));
  EXPECT_EQ(StatusOf("launch").phase, api::Reservation::Phase::kClaimed);
}

TEST_F(LabelledGangs, ABadSizeIsNamed) {
  Set(MakePod("web", "", fmt::format("metadata: {{labels: {{{}: red}}}}", api::kGangNameKey)));
  EXPECT_THAT(MessageOf("web"), HasSubstr("min-available: Invalid value"));
}

TEST_F(LabelledGangs, OneGoesOnThoughThePodWhoseBackOffItWaitedForIsDeleted) {
  hold_binds = true;
  JoinAll("red");
  while (!binds.empty()) FailBind();
  hold_binds = false;
  for (int i = 3; i < 6; ++i) Join("red", i);
  for (const char* pod : {"red-0", "red-1", "red-2"}) Delete(pod);
  Advance(10s);
  EXPECT_EQ(NodeOf("red-3") + NodeOf("red-4") + NodeOf("red-5"), "aaa");
}

}  // namespace
}  // namespace berth::scheduler::testing

#include "scheduler/write_rules.h"

#include <gtest/gtest.h>

#include "testing/rig/builders.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using Move = NextMove::Kind;
using PodState = BindingRules::PodState;

Result<> Status(int code, std::string message = "no") {
  return Fail(Error{std::move(message), code});
}

bool EndsInFailure(const NextMove& move) { return move.kind == Move::kEnd && !move.outcome; }
bool EndsWell(const NextMove& move) { return move.kind == Move::kEnd && move.outcome; }

TEST(WriteRules, ARefusalThatLeavesNoDoubtEndsAWriteAtOnce) {
  for (const Result<>& refusal :
       {Status(403), Status(500, "Internal error occurred: failed calling webhook \"x\"")}) {
    EXPECT_TRUE(EndsInFailure(BindingRules().AfterReply(refusal, Time())));
    EXPECT_TRUE(EndsInFailure(CreationRules().AfterReply(refusal, Time())));
  }
}

TEST(WriteRules, ABindingIsNotGivenUpWhileATryThatTimedOutMayLand) {
  BindingRules rules;
  EXPECT_EQ(rules.AfterReply(Status(504), Time()).kind, Move::kLookUp);
  EXPECT_EQ(rules.AfterLookUp(PodState::kUnbound, Time()).kind, Move::kSend);
  EXPECT_EQ(rules.AfterReply(Status(429), Time(1s)).kind, Move::kLookUp);
  EXPECT_EQ(rules.AfterLookUp(PodState::kUnbound, Time(59s)).kind, Move::kSend);
  EXPECT_EQ(rules.AfterLookUp(PodState::kUnknown, Time(60s)).kind, Move::kSend);
  EXPECT_TRUE(EndsInFailure(rules.AfterLookUp(PodState::kUnbound, Time(60s))));
}

TEST(WriteRules, APodThatIsGoneCountsAsBoundOnlyIfItMayHaveBeen) {
  BindingRules unsure;
  unsure.AfterReply(Status(0), Time());
  EXPECT_TRUE(EndsWell(unsure.AfterLookUp(PodState::kGone, Time())));
  BindingRules refused;
  refused.AfterReply(Status(409), Time());
  EXPECT_TRUE(EndsInFailure(refused.AfterLookUp(PodState::kGone, Time())));
}

TEST(WriteRules, EndlessServerErrorsEndABindingOnceTheLastCannotLand) {
  BindingRules rules;
  Time now;
  Time last_sent;
  NextMove move;
  while (move.kind != Move::kEnd && now < Time(1h)) {
    now += move.pause;
    if (move.kind == Move::kSend) last_sent = now;
    move = move.kind == Move::kSend ? rules.AfterReply(Status(500), now)
                                    : rules.AfterLookUp(PodState::kUnbound, now);
  }
  EXPECT_TRUE(EndsInFailure(move));
  EXPECT_GE(now - last_sent, kLongestInFlight);
}

TEST(WriteRules, ACreationIsNotGivenUpWhileATryThatTimedOutMayLand) {
  CreationRules rules;
  EXPECT_EQ(rules.AfterReply(Status(0), Time()).kind, Move::kSend);
  EXPECT_EQ(rules.AfterReply(Status(403), Time(59s)).kind, Move::kSend);
  EXPECT_TRUE(EndsWell(CreationRules(rules).AfterReply(Status(409), Time(60s))));
  EXPECT_TRUE(EndsInFailure(rules.AfterReply(Status(403), Time(60s))));
}

TEST(WriteRules, AReportIsKeptWhileItsPodIsPendingToUndoAnEarlierWrite) {
  api::Pod pod = MakePod("web", "cpu: 1");
  const ReportUnscheduled report{.pod = std::make_shared<const api::Pod>(pod)};
  pod.not_scheduled = std::make_shared<api::Condition>(report.condition);
  EXPECT_EQ(FateOf(report, &pod), ReportFate::kKeep);
  pod.nominated_node = "a";
  EXPECT_EQ(FateOf(report, &pod), ReportFate::kWrite);
  pod.node_name = "a";
  EXPECT_EQ(FateOf(report, &pod), ReportFate::kForget);
}

TEST(WriteRules, AFollowerGetsAnEventOnlyForNews) {
  api::Pod pod = MakePod("web", "cpu: 1");
  pod.not_scheduled = std::make_shared<api::Condition>(api::Condition{.message = "no room"});
  ReportUnscheduled report{std::make_shared<const api::Pod>(pod), *pod.not_scheduled};
  EXPECT_TRUE(DeservesAnEvent(report));
  report.follows = true;
  EXPECT_FALSE(DeservesAnEvent(report));
  report.condition.message = "no zone";
  EXPECT_TRUE(DeservesAnEvent(report));
}

}  // namespace
}  // namespace berth::scheduler::testing

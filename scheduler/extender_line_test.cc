#include <gmock/gmock.h>

#include "api/gang.h"
#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class WithAnExtender : public ::testing::Test, public Rig {
 protected:
  WithAnExtender() {
    engine->cluster().extenders.push_back({.filter_verb = "filter"});
    Set(MakeNode("a", "cpu: 4"));
    Set(MakeNode("b", "cpu: 4"));
  }

  // Answers the oldest call, and gives the names of its pods.
  std::vector<std::string> PassOnly(const std::string& node) {
    const AskExtenders ask = extender_calls.at(0);
    extender_calls.pop_front();
    std::vector<std::string> pods;
    ExtenderAnswers answers;
    for (const ExtenderQuestion& question : ask.questions) {
      pods.push_back(question.pod->meta.name);
      ExtenderAnswer& answer = *answers.emplace_back();
      for (const std::string& it : question.nodes) answer.nodes[it] = {it == node ? "" : "unlucky"};
    }
    engine->Answer(ask, answers, now);
    Settle();
    return pods;
  }
};

TEST_F(WithAnExtender, ItGetsOnePodAtATimeByPriority) {
  Set(MakePod("first", "cpu: 1"));
  Set(MakePod("gone", "cpu: 1", "spec: {priority: 9}"));
  Set(MakePod("low", "cpu: 1"));
  Set(MakePod("high", "cpu: 1", "spec: {priority: 5}"));
  Delete("gone");
  EXPECT_EQ(extender_calls.size(), 1);
  for (const char* pod : {"first", "high", "low"}) {
    EXPECT_THAT(PassOnly("b"), ElementsAre(pod));
    EXPECT_EQ(NodeOf(pod), "b");
  }
  EXPECT_TRUE(extender_calls.empty());
}

TEST_F(WithAnExtender, AnAnswerNeverOverfillsANodeThatHasFilledMeanwhile) {
  Set(MakePod("pod", "cpu: 4"));
  Set(MakePod("squatter", "cpu: 1", "spec: {nodeName: b}"));
  PassOnly("b");
  EXPECT_THAT(MessageOf("pod"), HasSubstr("1 Insufficient cpu, 1 unlucky"));
  EXPECT_EQ(AttemptsOf("pod"), 1);
  Delete("squatter");
  PassOnly("b");
  EXPECT_EQ(NodeOf("pod"), "b");
}

TEST_F(WithAnExtender, ItIsAskedAgainAboutAPodThatChangedOrThatItRefused) {
  Set(MakePod("pod", "cpu: 1"));
  Set(MakePod("pod", "cpu: 1", "metadata: {labels: {new: label}}"));
  PassOnly("a");
  EXPECT_EQ(NodeOf("pod"), "");
  PassOnly("");
  EXPECT_TRUE(extender_calls.empty());
  Advance(10s);
  PassOnly("b");
  EXPECT_EQ(NodeOf("pod"), "b");
}

TEST_F(WithAnExtender, AGangIsAskedAboutTogetherAndHoldsNothingMeanwhile) {
  const std::string member = fmt::format("metadata: {{labels: {{{}: red, {}: '2'}}}}",
                                         api::kGangNameKey, api::kGangSizeKey);
  Set(MakePod("ahead", "cpu: 1"));
  Set(MakePod("one", "cpu: 2", member));
  Set(MakePod("two", "cpu: 2", member));
  PassOnly("a");
  EXPECT_EQ(Used("b"), 0);
  EXPECT_EQ(PassOnly("b").size(), 2);
  EXPECT_EQ(NodeOf("one") + NodeOf("two"), "bb");
}

TEST_F(WithAnExtender, AGangEvictsNobodyIfItSparesAVictimThatTheLastMemberNeeds) {
  engine->cluster().extenders.front() = {.preempt_verb = "preempt"};
  Delete("b");
  Set(MakePod("spared", "cpu: 2", "spec: {priority: 1}"));
  Set(MakePod("least", "cpu: 2"));
  const std::string member =
      fmt::format("metadata: {{labels: {{{}: red, {}: '2'}}}}, spec: {{priority: 9}}",
                  api::kGangNameKey, api::kGangSizeKey);
  Set(MakePod("one", "cpu: 2", member));
  Set(MakePod("two", "cpu: 2", member));
  for (int calls = 0; !extender_calls.empty(); ++calls) {
    ASSERT_LT(calls, 3);
    ExtenderAnswers answers;
    for (const ExtenderQuestion& question : extender_calls.front().questions) {
      const bool spares = std::ranges::count(question.victims.at("a").uids, "spared") != 0;
      answers.emplace_back(ExtenderAnswer{.victims = spares ? VictimsByNode() : question.victims});
    }
    engine->Answer(extender_calls.front(), answers, now);
    extender_calls.pop_front();
    Settle();
  }
  EXPECT_THAT(Victims(), ::testing::IsEmpty());
  EXPECT_THAT(MessageOf("one"), HasSubstr("one more doesn't fit"));
}

TEST_F(WithAnExtender, AnOwnerThatItKeepsOffItsSlotGoesElsewhere) {
  Set(MakeReservation("hold", "cpu: 4", "placement: {nodeName: a}"));
  Set(MakeOwner("owner", "cpu: 1"));
  EXPECT_THAT(extender_calls.at(0).questions.at(0).nodes, ElementsAre("a"));
  PassOnly("b");
  PassOnly("b");
  EXPECT_EQ(NodeOf("owner"), "b");
  EXPECT_EQ(ClaimOf("owner"), "");
}

}  // namespace
}  // namespace berth::scheduler::testing

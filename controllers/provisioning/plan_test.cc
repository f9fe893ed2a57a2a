#include "controllers/provisioning/plan.h"

#include <map>
#include <ranges>

#include <gmock/gmock.h>

#include "api/codec/provisioning_request.h"
#include "api/codec/reservation.h"
#include "api/codec/testing.h"
#include "api/codec/workload.h"
#include "api/time.h"

namespace berth::provisioning {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::StartsWith;

// Carries out each plan, as the controller and the API server would. Tests play the engine.
class Requested : public ::testing::Test {
 protected:
  using Phase = api::Reservation::Phase;

  static constexpr std::string_view kTwoSets =
      "podSets: [{podTemplateRef: {name: driver}, count: 1}, "
      "{podTemplateRef: {name: worker}, count: 4}]";

  Requested() {
    SetTemplate("driver");
    SetTemplate("worker");
  }

  void SetTemplate(const std::string& name, std::string_view spec = "",
                   std::string_view requests = "cpu: 1", std::string_view annotations = "") {
    templates[name] = codec::DecodeYaml<api::PodTemplate>(
        fmt::format("{{metadata: {{name: {}}}, template: {{metadata: {{annotations: {{{}}}}}, "
                    "spec: {{containers: [{{resources: {{requests: {{{}}}}}}}], {}}}}}}}",
                    name, annotations, requests, spec));
  }

  void Ask(std::string_view spec = kTwoSets, std::string_view name = "train",
           std::string_view class_name = api::kHoldClass) {
    request = codec::DecodeYaml<api::ProvisioningRequest>(
        fmt::format("{{metadata: {{name: {}, namespace: ml, uid: u{}}}, "
                    "spec: {{provisioningClassName: {}, {}}}}}",
                    name, ++requests_made, class_name, spec));
    request->meta.created = now;
    Look();
  }

  RequestPlan Plan() {
    std::vector<const api::Reservation*> all;
    for (const api::Reservation& it : made | std::views::values) all.push_back(&it);
    const auto find = [this](const std::string& name) {
      const api::PodTemplate* it = api::Find(templates, name);
      return it != nullptr ? std::make_shared<const api::PodTemplate>(*it) : nullptr;
    };
    return PlanRequest(request ? &*request : nullptr, all, {find, context}, now);
  }

  void Look() {
    for (int round = 0; round < 3; ++round) {
      plan = Plan();
      if (round == 2 && request) {
        EXPECT_EQ(plan.conditions, request->conditions) << "it comes to rest";
      }
      if (request) request->conditions = plan.conditions;
      for (const api::ObjectMeta& it : plan.to_delete) made.erase(it.name);
      for (const api::Reservation& it : plan.to_create) {
        api::Reservation& stored = made[it.meta.name] = codec::DecodeYaml<api::Reservation>(
            codec::EncodeNew(it, &api::ProvisioningRequest::kKind));
        stored.meta.ns = it.meta.ns;
        EXPECT_THAT(stored.errors, IsEmpty());
      }
    }
    EXPECT_THAT(plan.to_create, IsEmpty());
    EXPECT_THAT(plan.to_delete, IsEmpty());
  }

  // It looks only when it has asked to.
  void Pass(Duration time) {
    const Time end = now + time;
    while (plan.next_look && *plan.next_look <= end) {
      ASSERT_GT(*plan.next_look, now);
      now = *plan.next_look;
      Look();
    }
    now = end;
  }

  api::Reservation& At(int member) { return std::next(made.begin(), member)->second; }

  void Answer(int member, Phase phase, const std::string& reason, const std::string& message = "") {
    At(member).status.phase = phase;
    api::SetCondition(At(member).status.conditions,
                      {"Ready", reason == "Held" ? "True" : "False", reason, message}, now);
    Look();
  }

  void HoldAll() {
    for (int i = 0; i < std::ssize(made); ++i) Answer(i, Phase::kHeld, "Held");
  }

  std::string Said(std::string_view type) const {
    const api::Condition* it = api::FindCondition(request->conditions, type);
    return it != nullptr ? fmt::format("{} {}: {}", it->status, it->reason, it->message) : "";
  }

  Time now = api::ParseTime("2027-02-01T08:00:00Z").value();
  int requests_made = 0;
  std::optional<api::ProvisioningRequest> request;
  std::map<std::string, api::PodTemplate> templates;
  codec::PodContext context{.ns = "ml",
                            .find_runtime_class = [](const std::string&) { return nullptr; }};
  std::map<std::string, api::Reservation> made;
  RequestPlan plan;
};

TEST_F(Requested, EachPodSetBecomesAMemberOfOneGroup) {
  Ask();
  ASSERT_THAT(made, SizeIs(2));
  const api::Reservation::Spec& spec = At(1).spec;
  EXPECT_EQ(spec.like->workload, (api::Reservation::Controller{"PodTemplate", "worker"}));
  EXPECT_EQ(spec.count, 4);
  EXPECT_EQ(spec.reuse, api::Reservation::Reuse::kOnce);
  EXPECT_EQ(At(1).Expiry(), std::nullopt);
  EXPECT_EQ(spec.lead_time, 1h);
  EXPECT_EQ(spec.group->size, 2);
  EXPECT_EQ(spec.group, At(0).spec.group);
  const auto consumers = [](const std::string& prefix) {
    return api::Reservation::Owner(
        api::Reservation::Annotations{{{prefix + "/consume-provisioning-request", "train"}}});
  };
  EXPECT_THAT(spec.owners, ElementsAre(consumers("autoscaling.x-k8s.io"),
                                       consumers("cluster-autoscaler.kubernetes.io")));
  EXPECT_EQ(At(1).meta.controller, (api::OwnerReference{"ProvisioningRequest", "train", "u1"}));
  EXPECT_EQ(RequestKeyOf(At(1).meta), "ml/train");
  EXPECT_THAT(Said("Accepted"), StartsWith("True"));
  EXPECT_THAT(Said("Provisioned"), StartsWith("False Reserving"));
}

TEST_F(Requested, AnotherClassIsLeftAlone) {
  Ask(kTwoSets, "train", "check-capacity.autoscaling.x-k8s.io");
  EXPECT_THAT(made, IsEmpty());
  EXPECT_THAT(request->conditions, IsEmpty());
  EXPECT_EQ(plan.next_look, std::nullopt);
}

TEST_F(Requested, ALargeSetIsSplitAndALongNameIsShortened) {
  Ask("podSets: [{podTemplateRef: {name: worker}, count: 2001}]",
      std::string(47, 'a') + "." + std::string(205, 'b'));
  ASSERT_THAT(made, SizeIs(3));
  EXPECT_THAT((std::array{At(0).spec.count, At(1).spec.count, At(2).spec.count}),
              ElementsAre(1000, 1000, 1));
  EXPECT_EQ(At(2).spec.group->size, 3);
  EXPECT_EQ(api::CheckDnsLabel(At(2).meta.name), std::nullopt);
}

TEST_F(Requested, SlotsArePlacedByTheProfileThatThePodsWillHave) {
  SetTemplate("driver", "schedulerName: default-scheduler");
  SetTemplate("worker", "schedulerName: packing");
  Ask();
  EXPECT_EQ(At(0).spec.like->additions.scheduler_name, "berth");
  EXPECT_EQ(At(1).spec.like->additions.scheduler_name, "");
}

TEST_F(Requested, APodThatRequestsNothingGetsTheLeastSlotUnlessALimitRangeSizesIt) {
  SetTemplate("driver", "", "");
  Ask();
  EXPECT_EQ(At(0).spec.size.ToString(), "cpu=1m");
  EXPECT_TRUE(At(1).spec.size.empty());

  context.limit_ranges.push_back(
      std::make_shared<const codec::LimitRange>(codec::DecodeYaml<codec::LimitRange>(
          "{spec: {limits: [{type: Container, defaultRequest: {cpu: 2}}]}}")));
  Ask();
  EXPECT_TRUE(At(0).spec.size.empty());
}

TEST_F(Requested, ItWaitsForItsTemplateAndThatForItsRuntimeClass) {
  templates.erase("worker");
  Ask();
  EXPECT_EQ(Said("Provisioned"),
            "False WaitingForTemplate: spec.podSets[1]: there is no PodTemplate worker");
  EXPECT_TRUE(plan.awaits_templates);
  SetTemplate("worker", "runtimeClassName: kata");
  Look();
  EXPECT_THAT(Said("Provisioned"), HasSubstr("there is no RuntimeClass \"kata\""));
  EXPECT_THAT(made, IsEmpty());

  context.find_runtime_class = [](const std::string&) {
    return std::make_shared<const codec::RuntimeClass>();
  };
  Look();
  EXPECT_THAT(made, SizeIs(2));
  EXPECT_FALSE(plan.awaits_templates);
  EXPECT_EQ(Said("Failed"), "");
}

TEST_F(Requested, ItSaysWhatIsMissingUntilAllAreReady) {
  Ask();
  Answer(0, Phase::kPending, "WaitingForGroup", "it waits for the others");
  Answer(1, Phase::kPending, "Gathering", "2 slots wait for cpu");
  EXPECT_EQ(Said("Provisioned"), "False Gathering: spec.podSets[1]: Reservation " +
                                     At(1).meta.name + ": 2 slots wait for cpu");
  Answer(1, Phase::kHeld, "Held");
  EXPECT_THAT(Said("Provisioned"), StartsWith("False WaitingForGroup"));
  Answer(0, Phase::kHeld, "Shielding");
  EXPECT_THAT(Said("Provisioned"), StartsWith("False Shielding"));
  Answer(0, Phase::kHeld, "Held");
  EXPECT_THAT(Said("Provisioned"), StartsWith("True"));
}

TEST_F(Requested, AMemberThatEarlyPodsHaveSpentCountsAsReady) {
  Ask();
  Answer(0, Phase::kClaimed, "Claimed");
  Answer(1, Phase::kHeld, "Held");
  EXPECT_THAT(Said("Provisioned"), StartsWith("True"));
}

TEST_F(Requested, ProvisionedIsNeverTakenBack) {
  Ask(std::string(kTwoSets) + ", parameters: {ValidUntilSeconds: '60'}");
  HoldAll();
  const api::Conditions provisioned = request->conditions;
  Answer(1, Phase::kPending, "Unschedulable", "its node is gone");
  templates.clear();
  now += 10min;
  Look();
  EXPECT_EQ(request->conditions, provisioned);
  EXPECT_THAT(made, SizeIs(2));
}

TEST_F(Requested, AMemberIsMadeAgainOnlyBeforeProvisioned) {
  Ask();
  made.erase(made.begin());
  Look();
  EXPECT_THAT(made, SizeIs(2));
  HoldAll();
  made.erase(made.begin());
  Look();
  EXPECT_THAT(made, SizeIs(1));
}

TEST_F(Requested, ItFailsAfterAnHourAndFreesWhatItGathered) {
  Ask();
  Answer(1, Phase::kPending, "Gathering", "2 slots wait for cpu");
  Pass(1h - 1s);
  EXPECT_EQ(Said("Failed"), "");
  Pass(1s);
  EXPECT_THAT(Said("Failed"), AllOf(StartsWith("True TimedOut: there was no room by 2027-02-01T09"),
                                    HasSubstr("2 slots wait for cpu")));
  EXPECT_THAT(made, IsEmpty());
  EXPECT_EQ(plan.next_look, std::nullopt);
}

TEST_F(Requested, ItsPatienceIsAParameterAndOthersAreNamedAsIgnored) {
  templates.erase("driver");
  Ask(std::string(kTwoSets) + ", parameters: {ValidUntilSeconds: '90', maxRun: '5'}");
  EXPECT_THAT(Said("Accepted"), HasSubstr("ignores \"maxRun\""));
  Pass(90s);
  EXPECT_THAT(Said("Failed"), HasSubstr("there is no PodTemplate driver"));
}

TEST_F(Requested, AStaleCopyOfAProvisionedRequestDeletesNothing) {
  Ask();
  now += 2h;
  const RequestPlan stale = Plan();
  EXPECT_NE(FindTrue(stale.conditions, "Failed"), nullptr);
  EXPECT_THAT(stale.to_delete, IsEmpty());
}

TEST_F(Requested, ASpecThatCanNeverBeValidFailsAtOnceByField) {
  const auto patience = [](std::string_view it) {
    return fmt::format("{}, parameters: {{ValidUntilSeconds: '{}'}}", kTwoSets, it);
  };
  const std::map<std::string, std::string> cases = {
      {patience("1h"), "spec.parameters[ValidUntilSeconds]: Invalid value: \"1h\""},
      {patience("0"), "spec.parameters[ValidUntilSeconds]"},
      {patience("9223372036854775807"), "spec.parameters[ValidUntilSeconds]"},
      {"podSets: []", "spec.podSets: Required value"},
      {"podSets: [{podTemplateRef: {name: worker}, count: 0}]", "spec.podSets[0].count"},
      {"podSets: [{podTemplateRef: {name: worker}, count: 100001}]", "spec.podSets[0].count"},
      {"podSets: [{podTemplateRef: {name: No_Name}, count: 1}]",
       "spec.podSets[0].podTemplateRef.name"}};
  for (const auto& [spec, field] : cases) {
    Ask(spec);
    EXPECT_THAT(Said("Failed"), StartsWith("True InvalidSpec: " + field));
    EXPECT_THAT(made, IsEmpty());
  }
}

TEST_F(Requested, ItFailsIfItsPodsCouldNeverClaim) {
  for (const auto& [spec, annotations, why] :
       {std::tuple("nodeName: n1", "", "nodeName"),
        {"schedulingGroup: {podGroupName: a}", "", "cannot evaluate"},
        {"", "berth.dev/claim: Never", "berth.dev/claim"}}) {
    SetTemplate("worker", spec, "cpu: 1", annotations);
    Ask();
    EXPECT_THAT(Said("Failed"),
                AllOf(StartsWith("True CannotBeHeld: spec.podSets[1]: PodTemplate worker: "),
                      HasSubstr(why)));
    EXPECT_THAT(made, IsEmpty());
  }
}

TEST_F(Requested, ItFailsIfAPolicyEndsAMemberThatGathers) {
  Ask();
  Answer(1, Phase::kExpired, "Expired", "its lifetime is over");
  EXPECT_THAT(Said("Failed"), AllOf(StartsWith("True"), HasSubstr("its lifetime is over")));
  EXPECT_THAT(made, IsEmpty());
}

TEST_F(Requested, UnclaimedRoomIsFreedHalfAnHourAfterProvisioned) {
  Ask();
  Pass(50min);
  HoldAll();
  Answer(0, Phase::kClaimed, "Claimed");
  Pass(30min - 1s);
  EXPECT_THAT(made, SizeIs(2));
  Pass(1s);
  EXPECT_THAT(Said("BookingExpired"), StartsWith("True Unclaimed"));
  EXPECT_THAT(Said("Provisioned"), StartsWith("True"));
  EXPECT_EQ(Said("Failed"), "");
  EXPECT_THAT(made, IsEmpty());
}

TEST_F(Requested, RoomThatIsAllClaimedNeverExpires) {
  Ask();
  HoldAll();
  Answer(0, Phase::kClaimed, "Claimed");
  Answer(1, Phase::kClaimed, "Claimed");
  now += 24h;
  Look();
  EXPECT_THAT(request->conditions, SizeIs(2));
  EXPECT_EQ(plan.next_look, std::nullopt);
}

TEST_F(Requested, AConsumerOfAnotherSchedulerFreesTheRoom) {
  Ask();
  HoldAll();
  At(1).status.conditions.push_back({"OwnerNotScheduledByBerth", "True", "", "pod a can't claim"});
  Look();
  EXPECT_THAT(Said("BookingExpired"),
              AllOf(StartsWith("True OwnerNotScheduledByBerth"), HasSubstr("pod a can't claim"),
                    HasSubstr("berth.dev/schedule=true")));
  EXPECT_THAT(made, IsEmpty());
}

TEST_F(Requested, ItsRoomIsFreedWhenItGoesOrBeginsTo) {
  Ask();
  request->meta.deleted = now;
  Look();
  EXPECT_THAT(made, IsEmpty());

  Ask();
  At(0).meta.controller.reset();  // As after --cascade=orphan.
  request.reset();
  Look();
  EXPECT_THAT(made, IsEmpty());
}

TEST_F(Requested, ASuccessorOfTheSameNameInheritsNothing) {
  Ask();
  HoldAll();
  const api::Reservation old = At(0);
  Ask();
  EXPECT_THAT(Said("Provisioned"), StartsWith("False"));
  ASSERT_THAT(made, AllOf(SizeIs(2), Not(testing::Contains(testing::Key(old.meta.name)))));
  EXPECT_NE(At(0).spec.group, old.spec.group);

  templates["worker"].meta.controller = At(0).meta.controller;
  Ask();
  EXPECT_THAT(Said("Provisioned"), HasSubstr("still belongs to an earlier request"));
  EXPECT_THAT(made, IsEmpty());
}

}  // namespace
}  // namespace berth::provisioning

#include <gmock/gmock.h>

#include "api/codec/yaml.h"
#include "kube/http/base64.h"
#include "webhooks/admission.h"

namespace berth::webhooks {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class PodAdmission : public testing::Test {
 protected:
  static std::string Pod(std::string_view metadata,
                         std::string_view spec = "schedulerName: berth") {
    return fmt::format("{{apiVersion: v1, kind: Pod, metadata: {{{}}}, spec: {{{}}}}}", metadata,
                       spec);
  }
  static std::string Review(std::string_view pod, std::string_view old = "null") {
    const std::string yaml = fmt::format(
        "{{apiVersion: admission.k8s.io/v1, request: {{uid: u, object: {}, oldObject: {}}}}}", pod,
        old);
    return codec::YamlToJson(yaml).value().at(0).json;
  }
  static std::string Answer(std::string_view pod, std::string_view old = "null") {
    return AnswerReview(Review(pod, old)).value();
  }
  static std::string OptedIn(std::string_view spec) {
    const api::DeviceClass gpus{{.name = "gpu"}, "example.com/gpu"};
    const auto find_template = [](const std::string& key) {
      const api::ResourceClaimTemplate odd{{.name = "odd"},
                                           {.requests = {{"r", {{.selectors = {"isURL('a')"}}}}}}};
      return key.ends_with("/odd") ? std::make_shared<const api::ResourceClaimTemplate>(odd)
                                   : nullptr;
    };
    return AnswerMutation(Review(Pod("", spec)), FindPodMutation("schedule"),
                          {{std::make_shared<const api::DeviceClass>(gpus)}, find_template})
        .value();
  }
  static auto Passes() { return HasSubstr(R"({"allowed":true,"uid":"u"})"); }
  static auto Warns(const std::string& text) {
    return AllOf(HasSubstr(R"("allowed":true)"), HasSubstr(text));
  }
};

TEST_F(PodAdmission, ABadBandwidthIsRefusedWithItsUnitsExplained) {
  EXPECT_THAT(Answer(Pod("annotations: {kubernetes.io/egress-bandwidth: 10M}")), Passes());
  EXPECT_THAT(Answer(Pod("annotations: {kubernetes.io/egress-bandwidth: 10MB}")),
              AllOf(HasSubstr(R"("field":"metadata.annotations[kubernetes.io/egress-bandwidth]")"),
                    HasSubstr("10M is 10 Mbit/s, 1.25 MB/s")));
}

TEST_F(PodAdmission, AGangNeedsItsSizeUnlessItHasAPodGroup) {
  const std::string nameless = "labels: {pod-group.scheduling.sigs.k8s.io/name: train}";
  EXPECT_THAT(Answer(Pod(nameless)), HasSubstr("must be how many pods the gang needs"));
  EXPECT_THAT(Answer(Pod(nameless, "")), Passes());
  EXPECT_THAT(Answer(Pod("labels: {scheduling.x-k8s.io/pod-group: train}")), Passes());
}

TEST_F(PodAdmission, AllErrorsComeAtOnce) {
  EXPECT_THAT(Answer(Pod("annotations: {berth.dev/claim: require, berth.dev/ingress-request: 2M, "
                         "kubernetes.io/ingress-bandwidth: 1M}")),
              AllOf(HasSubstr(R"(did you mean \"Require\"?)"), HasSubstr("must not exceed")));
}

TEST_F(PodAdmission, ABandwidthUnderLabelsGetsAWarning) {
  EXPECT_THAT(Answer(Pod("labels: {kubernetes.io/egress-bandwidth: 10M}")),
              Warns("has no effect as a label"));
}

TEST_F(PodAdmission, WhatOnlyBerthActsOnGetsAWarningUnderAnotherScheduler) {
  EXPECT_THAT(Answer(Pod("annotations: {etri.io/egress-bw-request: 1M}", "")),
              Warns("label the namespace berth.dev/schedule=true"));
  EXPECT_THAT(Answer(Pod("annotations: {berth.dev/claim: Require}", "")), Warns("can't claim"));
  EXPECT_THAT(Answer(Pod("annotations: {berth.dev/hold: 5m}", "")), Warns("won't be kept"));
  EXPECT_THAT(Answer(Pod("annotations: {berth.dev/claim: Never}", "")), Passes());
}

TEST_F(PodAdmission, AnUpdateAnswersOnlyForWhatItBreaks) {
  const std::string old = Pod("annotations: {berth.dev/egress-request: x}", "");
  EXPECT_THAT(Answer(Pod("annotations: {berth.dev/egress-request: x, a: b}", ""), old), Passes());
  EXPECT_THAT(Answer(Pod("annotations: {berth.dev/egress-request: z}", ""), old),
              HasSubstr(R"("allowed":false)"));
}

TEST_F(PodAdmission, OptingInReplacesOnlyTheStockScheduler) {
  EXPECT_THAT(OptedIn("schedulerName: default-scheduler"),
              HasSubstr(kube::EncodeBase64(
                  R"([{"op":"add","path":"/spec/schedulerName","value":"berth"}])")));
  EXPECT_EQ(OptedIn("schedulerName: gke.io/optimize-utilization-scheduler"), OptedIn(""));
  EXPECT_THAT(OptedIn("schedulerName: other"), Passes());
  EXPECT_THAT(OptedIn("nodeName: a"), Passes());
}

TEST_F(PodAdmission, OptingInLeavesToTheStockSchedulerWhatBerthCannotFollow) {
  const std::pair<const char*, const char*> cases[] = {
      {"resourceClaims: [{name: gpu, resourceClaimTemplateName: odd}]",
       "a selector of ResourceClaimTemplate odd"},
      {"schedulingGroup: {podGroupName: train}", "spec.schedulingGroup"},
      {"workloadRef: {name: train, podGroup: workers}", "spec.workloadRef"},
      {"tolerations: [{key: a, operator: SemverGt}]", "an unknown operator in spec.tolerations"},
      {"containers: [{resources: {limits: {example.com/gpu: 1}}}]",
       "a request for example.com/gpu from DeviceClass gpu"},
      {"initContainers: [{resources: {limits: {deviceclass.resource.kubernetes.io/nic: 1}}}]",
       "from DeviceClass nic"}};
  for (const auto& [spec, what] : cases) {
    EXPECT_THAT(OptedIn(spec),
                AllOf(Warns(fmt::format("{}, so default-scheduler keeps the pod", what)),
                      Not(HasSubstr("patch"))));
  }
  EXPECT_EQ(OptedIn("containers: [{resources: {limits: {example.com/fpga: 1}}}]"), OptedIn(""));
  EXPECT_EQ(OptedIn("resourceClaims: [{name: gpu, resourceClaimName: gpu}]"), OptedIn(""));
  EXPECT_EQ(OptedIn("tolerations: [{key: a, operator: Gt, value: '1'}]"), OptedIn(""));
}

TEST_F(PodAdmission, APodThatNamesBerthIsWarnedOfWhatWillKeepItPending) {
  EXPECT_THAT(Answer(Pod("", "schedulerName: berth, schedulingGroup: {podGroupName: train}")),
              Warns("cannot evaluate spec.schedulingGroup, so the pod will stay pending"));
  EXPECT_THAT(Answer(Pod("", "schedulingGroup: {podGroupName: train}")), Passes());
}

TEST_F(PodAdmission, AConsumerOfARequestOfBerthsClassGoesToBerth) {
  const auto answer = [](std::string_view annotations, std::string_view spec = "") {
    return AnswerMutation(Review(Pod(fmt::format("annotations: {{{}}}", annotations), spec)),
                          FindPodMutation("provisioning"), {})
        .value();
  };
  for (const char* prefix : {"autoscaling.x-k8s.io", "cluster-autoscaler.kubernetes.io"}) {
    const std::string consumes = fmt::format("{}/consume-provisioning-request: train, ", prefix);
    const std::string of_class = fmt::format("{}/provisioning-class-name: ", prefix);
    EXPECT_EQ(answer(consumes + of_class + "hold.berth.dev"), OptedIn(""));
    EXPECT_THAT(answer(consumes + of_class + "hold.berth.dev", "schedulerName: other"), Passes());
    EXPECT_THAT(answer(consumes + of_class + "other.example.com"), Passes());
    EXPECT_THAT(answer(of_class + "hold.berth.dev"), Passes());
  }
}

TEST_F(PodAdmission, BorrowIsTrueOrFalse) {
  EXPECT_THAT(Answer(Pod("annotations: {berth.dev/borrow: 'true'}")), Passes());
  EXPECT_THAT(Answer(Pod("annotations: {berth.dev/borrow: 'false'}", "")), Passes());
  EXPECT_THAT(Answer(Pod("annotations: {berth.dev/borrow: 'true'}", "")), Warns("can't borrow"));
  EXPECT_THAT(Answer(Pod("annotations: {berth.dev/borrow: 'yes'}")),
              AllOf(HasSubstr(R"("field":"metadata.annotations[berth.dev/borrow]")"),
                    HasSubstr("agrees to be evicted")));
}

}  // namespace
}  // namespace berth::webhooks

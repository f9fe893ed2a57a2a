// Which pods the API server shows to the webhooks, and what it makes of their answers.

#include "e2e/fixture/scheduling_fixture.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class PodWebhooks : public SchedulingTest {
 protected:
  explicit PodWebhooks(Needs needs = {}) : SchedulingTest(needs) {}

  static constexpr const char* kStock = "default-scheduler";
  static constexpr const char* kBadRate = "kubernetes.io/egress-bandwidth: 10Mbps";

  static lab::Arguments DryRun(std::string flag = "--warnings-as-errors") {
    return {"create", "--filename=-", "--dry-run=server", "--output=jsonpath={.spec.schedulerName}",
            std::move(flag)};
  }
  std::string SchedulerOf(const PodOptions& pod) const {
    return Kubectl(DryRun("--warnings-as-errors=false"), Pod("web", pod));
  }
  std::string ComplaintAbout(const PodOptions& pod) const {
    return RefusalOf(DryRun(), Pod("web", pod));
  }
  void OptIn() const { Kubectl({"label", "namespace", ns(), "berth.dev/schedule=true"}); }
};

TEST_F(PodWebhooks, ALabelledNamespaceHandsBerthThePodsThatItCanPlace) {
  EXPECT_EQ(SchedulerOf({.scheduler = kStock}), kStock);
  OptIn();
  ASSERT_EVENTUALLY(SchedulerOf({.scheduler = kStock}), "berth");
  EXPECT_EQ(SchedulerOf({.scheduler = "gke.io/optimize-utilization-scheduler"}), "berth");
  EXPECT_EQ(SchedulerOf({.scheduler = "other"}), "other");

  EXPECT_THAT(ComplaintAbout({.spec = "initContainers: [{name: init, image: app, resources: "
                                      "{limits: {deviceclass.resource.kubernetes.io/gpu: 1}}}]",
                              .scheduler = kStock}),
              HasSubstr("from DeviceClass gpu, so default-scheduler keeps the pod"));
}

TEST_F(PodWebhooks, BadValuesAreRefusedOnCreationAndOnUpdateButNeverInKubeSystem) {
  EXPECT_THAT(ComplaintAbout({.annotations = kBadRate}),
              AllOf(HasSubstr("[kubernetes.io/egress-bandwidth]"), HasSubstr("bits per second")));
  EXPECT_THAT(ComplaintAbout({.annotations = "logs.platform-sidecars.netflix.com: 'true'"}),
              HasSubstr("needs the annotation logs.platform-sidecars.netflix.com/channel"));
  Apply(Pod("web", {.scheduler = "nobody"}));
  EXPECT_THAT(RefusalOf({"annotate", "pod/web", "berth.dev/claim=Always"}),
              HasSubstr("Unsupported value"));
  EXPECT_EQ(Kubectl(DryRun("--namespace=kube-system"), Pod("web", {.annotations = kBadRate})),
            "berth");
}

TEST_F(PodWebhooks, ABandwidthThatWillHaveNoEffectGetsAWarning) {
  const std::string rate = "kubernetes.io/egress-bandwidth: 10M";
  EXPECT_THAT(ComplaintAbout({.labels = rate}), HasSubstr("has no effect as a label"));
  EXPECT_THAT(ComplaintAbout({.annotations = rate, .scheduler = "other"}),
              HasSubstr("Berth won't schedule this pod"));
  EXPECT_EQ(Kubectl(DryRun(), Pod("web", {.annotations = rate})), "berth");

  Apply("{apiVersion: berth.dev/v1alpha1, kind: SchedulerProfile, metadata: {name: other}}");
  ASSERT_EVENTUALLY(Condition("schedulerprofile/other", "Ready"), HasSubstr("True"));
  EXPECT_EQ(Kubectl(DryRun(), Pod("web", {.annotations = rate, .scheduler = "other"})), "other");
}

class PodWebhooksInAnOutage : public PodWebhooks {
 protected:
  PodWebhooksInAnOutage() : PodWebhooks({.processes = true}) {}
};

TEST_F(PodWebhooksInAnOutage, PodsAreAdmittedAsTheyAre) {
  OptIn();
  ASSERT_EVENTUALLY(SchedulerOf({.scheduler = kStock}), "berth");
  StopBerth();
  EXPECT_EQ(SchedulerOf({.annotations = kBadRate, .scheduler = kStock}), kStock);
}

}  // namespace
}  // namespace berth::e2e

// `berth uninstall`, and living beside a later Liqo.

#include "e2e/install/fixture.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr std::string_view kLaterLiqo = R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: resourceoffers.sharing.liqo.io}
spec:
  group: sharing.liqo.io
  scope: Namespaced
  names: {kind: ResourceOffer, plural: resourceoffers}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {clusterId: {type: string}}})";

class Uninstalling : public InstallTest {};

TEST_F(Uninstalling, ADryRunChangesNothingAndTheRealOneLeavesNothing) {
  ASSERT_NO_FATAL_FAILURE(AcceptAnOffer());
  Apply(ReservationFor("web", "10m"));
  Apply(Sleeper("web", "10m"));
  ASSERT_EVENTUALLY(Get("pod/web", "{.status.phase}"), "Running");

  Kubectl({"label", "namespace", ns(), "app.kubernetes.io/name=berth"});
  Apply(ReservationFor("idle", "10m"));
  ASSERT_EVENTUALLY(Condition("rsv/idle", "Ready"), StartsWith("True"));

  const lab::Output plan = Uninstall({"--dry-run"});
  EXPECT_EQ(plan.exit_code, 0) << plan.err;
  EXPECT_THAT(plan.out, AllOf(StartsWith("would delete ResourceOffer"),
                              HasSubstr("would delete Node liqo-east")));
  EXPECT_EQ(Get("offer/east", "{.metadata.name}{.metadata.deletionTimestamp}"), "east");

  const lab::Output removal = Uninstall();
  EXPECT_EQ(removal.exit_code, 0) << removal.err;
  EXPECT_THAT(removal.err, HasSubstr("Pod " + ns() + "/web (schedulerName: berth)"));
  EXPECT_THAT(removal.out, Not(HasSubstr("released"))) << "the operator should have done that";
  EXPECT_THAT(Everything(), AllOf(Not(HasSubstr("berth")), Not(HasSubstr("liqo"))));
  EXPECT_THAT(removal.out, Not(HasSubstr("Namespace " + ns()))) << "it is only a namesake";
  EXPECT_EQ(Get("pod/web", "{.status.phase}"), "Running");

  const lab::Output again = Uninstall();
  EXPECT_EQ(again.exit_code, 0) << again.err;
  EXPECT_EQ(again.out, "");
}

TEST_F(Uninstalling, NeedsNoOperatorAndNamesWhatAnotherFinalizerHolds) {
  ASSERT_NO_FATAL_FAILURE(AcceptAnOffer());
  Apply(ReservationFor("web", "10m"));
  Kubectl({"patch", "rsv/web", "--type=merge",
           R"(--patch={"metadata": {"finalizers": ["example.com/backup"]}})"});
  AtHome({"delete", "deployment/berth", "--cascade=foreground"});

  const lab::Output stuck = Uninstall({"--timeout=2"});
  EXPECT_EQ(stuck.exit_code, 1);
  EXPECT_THAT(stuck.out, HasSubstr("released ResourceOffer"));
  EXPECT_THAT(stuck.err, HasSubstr("CustomResourceDefinition reservations.berth.dev"));
  EXPECT_FALSE(Exists("node/liqo-east"));

  Kubectl({"patch", "rsv/web", "--type=merge", R"(--patch={"metadata": {"finalizers": []}})"});
  EXPECT_EQ(Uninstall().exit_code, 0);
  EXPECT_THAT(Everything(), AllOf(Not(HasSubstr("berth")), Not(HasSubstr("liqo"))));
}

TEST_F(Uninstalling, ALaterLiqosOffersAreLeftAloneAndReservationsWorkBesideThem) {
  ASSERT_EQ(Uninstall().exit_code, 0);
  Apply(kLaterLiqo);
  Kubectl({"wait", "--for=condition=Established", "crd/resourceoffers.sharing.liqo.io"});
  Apply("{apiVersion: sharing.liqo.io/v1alpha1, kind: ResourceOffer, metadata: {name: theirs}}");

  const lab::Output refusal = Deploy();
  EXPECT_THAT(refusal.err, HasSubstr("resourceoffers.sharing.liqo.io is not Berth's"));
  EXPECT_FALSE(Exists("namespace/berth-system"));
  const lab::Output run = Execute({lab::BerthBinary(), "run", "--http-address=127.0.0.1:0"});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, HasSubstr("a later Liqo's"));

  ASSERT_EQ(Deploy("reservations-only").exit_code, 0);
  Apply(ReservationFor("web", "10m"));
  EXPECT_EVENTUALLY(Get("rsv/web", "{.status.phase}"), "Held");
  for (const auto& [verb, resource] : {std::pair("patch", "nodes"), {"get", "secrets"}}) {
    EXPECT_EQ(Execute({"kubectl", "auth", "can-i", verb, resource,
                       "--as=system:serviceaccount:berth-system:berth"})
                  .out,
              "no\n");
  }

  EXPECT_EQ(Uninstall().exit_code, 0);
  EXPECT_TRUE(Exists("resourceoffers.sharing.liqo.io/theirs"));
}

}  // namespace
}  // namespace berth::e2e

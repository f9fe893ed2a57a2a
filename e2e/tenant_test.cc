// What a user with `edit`, the reservation role and a quota of 4 CPUs can't get.

#include "e2e/fixture/rival_fixture.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Tenant : public RivalTest {
 protected:
  void SetUp() override {
    RivalTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    AddNode("a", {.cpu = "16"});
    Kubectl({"create", "quota", "team", "--hard=requests.cpu=4"});
    for (const std::string role : {"edit", "berth-reservation-editor"}) {
      Kubectl({"create", "rolebinding", role, "--clusterrole=" + role, "--user=tenant"});
    }
    ASSERT_EVENTUALLY(Get("quota/team", R"({.status.used.requests\.cpu})"), "0");
  }

  void Create(std::string_view yaml) const {
    Kubectl({"create", "--as=tenant", "--filename=-"}, yaml);
  }
  std::string Refusal(std::string_view yaml) const {
    return RefusalOf({"create", "--as=tenant", "--filename=-"}, yaml);
  }

  // Whether another tenant could have all that the quota leaves of the node.
  void ExpectTwelveCpusLeft() const {
    Kubectl({"create", "--namespace=default", "--filename=-"}, Rival(ns(), "cpu: 12"));
    EXPECT_EVENTUALLY(
        Kubectl({"get", "pod", ns(), "--namespace=default", "--output=jsonpath={.spec.nodeName}"}),
        "a");
    Kubectl({"delete", "pod", ns(), "--namespace=default"});
  }

  static constexpr std::string_view kOwners = "owners: [{selector: {matchLabels: {app: web}}}]";
};

TEST_F(Tenant, CannotPassItByAReservationByScalingOrByPodsBesideAHold) {
  Create(Reservation("large", fmt::format("resources: {{cpu: 5}}, {}", kOwners)) +
         Reservation("web", fmt::format("resources: {{cpu: 1}}, {}", kOwners)));
  Kubectl({"scale", "--as=tenant", "rsv/web", "--replicas=16"});
  EXPECT_EVENTUALLY(Ready("large"), StartsWith("False QuotaLimit"));
  EXPECT_EVENTUALLY(Ready("web"), StartsWith("False QuotaLimit: 12 of 16 slots are not held"));

  Create(Pod("other", {.requests = "cpu: 2", .scheduler = "default-scheduler"}));
  EXPECT_EVENTUALLY(Get("rsv/web", "{.status.held}"), "2");
  ExpectTwelveCpusLeft();

  Create(Pod("web-1", {.requests = "cpu: 1", .labels = "app: web"}) +
         Pod("web-2", {.requests = "cpu: 1", .labels = "app: web"}));
  EXPECT_EVENTUALLY(Get("rsv/web", "{.status.held} {.status.claimed}"), "0 2");
}

TEST_F(Tenant, CannotPassItByHoldsOnDelete) {
  for (int i = 0; i < 8; ++i) {
    const std::string name = fmt::format("pod-{}", i);
    Create(Pod(name, {.requests = "cpu: 2", .annotations = "berth.dev/hold: 87600h"}));
    ASSERT_EVENTUALLY(NodeOf(name), "a");
    Kubectl({"delete", "--as=tenant", "pod", name});
    ASSERT_EVENTUALLY(Get("quota/team", R"({.status.used.requests\.cpu})"), "0");
  }
  EXPECT_EVENTUALLY(Get("rsv", "{range .items[?(@.status.held==1)]}x{end}"), "xx");
  ExpectTwelveCpusLeft();
}

TEST_F(Tenant, CannotTakeEveryPlaceForAPodWithTinySlots) {
  Kubectl({"create", "quota", "pods", "--hard=pods=2"});
  Apply(R"({apiVersion: berth.dev/v1alpha1, kind: ReservationPolicy, metadata: {name: teams},
            spec: {maxHeld: {cpu: 2}}})");
  Create(Reservation("web", fmt::format("resources: {{cpu: 1m}}, count: 500, {}", kOwners)));
  EXPECT_EVENTUALLY(Ready("web"), StartsWith("False QuotaLimit: 498 of 500 slots are not held"));
}

TEST_F(Tenant, CannotEvictAnotherTenantsPodThroughAClassThatItsPodsMayNotHave) {
  Kubectl({"create", "--namespace=default", "--filename=-"}, Rival(ns(), "cpu: 16"));
  const auto neighbour = [&] {
    return Kubectl({"get", "pod", ns(), "--namespace=default",
                    "--output=jsonpath={.status.phase}{.metadata.deletionTimestamp}"});
  };
  ASSERT_EVENTUALLY(neighbour(), "Running");
  Apply(fmt::format(R"(
{{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {{name: {0}}}, value: 1000}}
---
{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: no-high}}, spec: {{hard: {{pods: 0}},
 scopeSelector: {{matchExpressions: [{{scopeName: PriorityClass, operator: In, values: [{0}]}}]}}}}}})",
                    ns()));
  for (const std::string& name :
       {ns(), std::string("system-node-critical"), std::string("berth-shield")}) {
    Create(Reservation(name, fmt::format("resources: {{cpu: 1}}, {}, priorityClassName: {}, "
                                         "preemptionPolicy: PreemptLowerPriority",
                                         kOwners, name)));
    EXPECT_EVENTUALLY(Condition("rsv/" + name, "PriorityClassRefused"), HasSubstr("evicts nobody"));
  }
  EXPECT_EQ(neighbour(), "Running");
  Kubectl({"delete", "pod", ns(), "--namespace=default"});
}

TEST_F(Tenant, CannotHaveTheRankOfAShieldOrOfAHoldOnDelete) {
  EXPECT_THAT(
      Refusal(Pod("web", {.requests = "cpu: 1", .spec = "priorityClassName: berth-shield"})),
      HasSubstr("only for Berth's shields"));
  const std::string hold = Reservation(
      "first", fmt::format("resources: {{cpu: 1}}, {}, ttl: 1h, placement: {{nodeName: a}}, "
                           "replaces: {{name: web, uid: x}}",
                           kOwners));
  EXPECT_THAT(Refusal(hold), HasSubstr("only Berth makes or resizes a hold on delete"));
  Apply(hold);
  const auto patch = [](std::string_view spec) -> lab::Arguments {
    return {"patch", "--as=tenant", "rsv/first", "--type=merge",
            fmt::format(R"(--patch={{"spec": {}}})", spec)};
  };
  EXPECT_THAT(RefusalOf(patch(R"({"resources": {"cpu": 4}})")), HasSubstr("only Berth"));
  Kubectl(patch(R"({"ttl": "2h"})"));
}

TEST_F(Tenant, CannotChangeTheTermsOnWhichItsPodGotItsNode) {
  Create(Pod("web", {.requests = "cpu: 1"}));
  ASSERT_EVENTUALLY(NodeOf("web"), "a");
  const auto annotate = [](const std::string& user, const std::string& change) -> lab::Arguments {
    return {"annotate", "--as=" + user, "--overwrite", "pod/web", change};
  };
  const std::string berth = "system:serviceaccount:berth-system:berth";
  for (const std::string key : {"berth.dev/ends-at", "berth.dev/borrowed", "berth.dev/claimed"}) {
    EXPECT_THAT(RefusalOf(annotate("tenant", key + "=")), HasSubstr("only Berth changes"));
    Kubectl(annotate(berth, key + "=2099-01-01T00:00:00Z"));
    for (const std::string& change : {key + "=2099-01-02T00:00:00Z", key + "-"}) {
      EXPECT_THAT(RefusalOf(annotate("tenant", change)), HasSubstr("only Berth changes"));
    }
    Kubectl(annotate("tenant", "note=" + key));
    Kubectl(annotate(berth, key + "-"));
  }
  EXPECT_THAT(
      Refusal(
          R"({apiVersion: v1, kind: Pod, metadata: {name: forged, annotations: {berth.dev/borrowed: x}},
                          spec: {nodeName: a, containers: [{name: app, image: app}]}})"),
      HasSubstr("only Berth changes"));
}

}  // namespace
}  // namespace berth::e2e

// Slots follow the fields of newer Kubernetes releases, as their pods do.

#include <gmock/gmock.h>

#include "api/codec/device_class.h"
#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using ::testing::HasSubstr;

class NewerFields : public ::testing::Test, public Rig {
 protected:
  NewerFields() { Set(MakeNode("a", "cpu: 4")); }

  void ReserveLike(std::string_view spec, std::string_view requests = "cpu: 1") {
    Set(MakeObject<api::Deployment>(
        "web",
        fmt::format("spec: {{template: {{spec: {{schedulerName: berth, containers: [{{resources: "
                    "{{requests: {{{}}}}}}}]}}}}}}",
                    requests),
        fmt::format("spec: {{template: {{spec: {{{}}}}}}}", spec)));
    Set(MakeObject<api::Reservation>("launch", "spec: {like: {kind: Deployment, name: web}}"));
  }

  // The node of the slot, or else why there is none.
  std::string Outcome() {
    Advance(std::chrono::seconds(2));
    const api::Condition& ready = StatusOf("launch").conditions.at(0);
    return ready.IsTrue() ? StatusOf("launch").slots.at(0).node
                          : ready.reason + ": " + ready.message;
  }
};

TEST_F(NewerFields, ASlotNeedsTheFeaturesOfItsPodAndLeavesANodeThatLosesThem) {
  const char* declared = "status: {declaredFeatures: [UserNamespacesHostNetworkSupport]}";
  ReserveLike("hostNetwork: true, hostUsers: false");
  EXPECT_THAT(Outcome(), HasSubstr("didn't match Pod's required features"));
  Set(MakeNode("b", "cpu: 4", declared));
  EXPECT_EQ(Outcome(), "b");
  Set(MakeNode("a", "cpu: 4", declared));
  Set(MakeNode("b", "cpu: 4"));
  EXPECT_EQ(Outcome(), "a");
}

TEST_F(NewerFields, ASlotWaitsForTheDriverOfItsPodsVolume) {
  Set(MakeObject<api::StorageClass>(
      "disk", "provisioner: example.com, volumeBindingMode: WaitForFirstConsumer"));
  Set(MakeObject<api::CsiDriver>("example.com", "spec: {preventPodSchedulingIfMissing: true}"));
  ReserveLike(
      "volumes: [{name: data, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: "
      "disk}}}}]");
  EXPECT_THAT(Outcome(), HasSubstr("example.com CSI driver is not installed on the node"));
  Set(MakeObject<api::CsiNode>("a", "spec: {drivers: [{name: example.com}]}"));
  EXPECT_EQ(Outcome(), "a");
}

TEST_F(NewerFields, ASlotComparesTaintsByItsPodsTolerationsOrItsOwn) {
  Set(MakeNode("a", "cpu: 4", "spec: {taints: [{key: sla, value: '900', effect: NoSchedule}]}"));
  Set(MakeNode("b", "cpu: 4", "spec: {taints: [{key: sla, value: '950', effect: NoSchedule}]}"));
  ReserveLike("tolerations: [{key: sla, operator: Gt, value: '900'}]");
  EXPECT_EQ(Outcome(), "b");
  Delete("launch");
  Set(MakeReservation("launch", "cpu: 1",
                      "placement: {tolerations: [{key: sla, operator: Lt, value: '950'}]}"));
  EXPECT_EQ(Outcome(), "a");
}

TEST_F(NewerFields, NoSlotIsLikeAPodThatBerthCannotEvaluate) {
  ReserveLike("schedulingGroup: {podGroupName: train}");
  EXPECT_EQ(Outcome(),
            "WorkloadUnusable: no slot can be like Deployment web: its pods have "
            "spec.schedulingGroup, which Berth cannot evaluate");
}

TEST_F(NewerFields, ASlotSaysThatItsDevicesWouldHaveToComeFromAClass) {
  Set(MakeObject<api::DeviceClass>("gpu", "spec: {extendedResourceName: example.com/gpu}"));
  ReserveLike("", "example.com/gpu: 1");
  EXPECT_THAT(Outcome(), HasSubstr("Berth cannot allocate it from DeviceClass gpu"));
}

TEST_F(NewerFields, AnOptInCountsOnlyForPodsThatTheWebhookWouldHandToBerth) {
  Set(MakeNode("a", "cpu: 4, example.com/gpu: 1"));
  Set(MakeObject<api::Namespace>("shop", "metadata: {labels: {berth.dev/schedule: 'true'}}"));
  ReserveLike("schedulerName: gke.io/optimize-utilization-scheduler", "example.com/gpu: 1");
  EXPECT_EQ(Outcome(), "a");
  Set(MakeObject<api::DeviceClass>("gpu", "spec: {extendedResourceName: example.com/gpu}"));
  EXPECT_THAT(Outcome(), HasSubstr("OwnerNotScheduledByBerth"));
}

}  // namespace
}  // namespace berth::scheduler::testing

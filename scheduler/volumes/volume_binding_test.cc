#include <gmock/gmock.h>

#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

class BindingVolumes : public ::testing::Test, public Rig {
 protected:
  BindingVolumes() { Set(MakeNode("a", "cpu: 4")); }

  static std::string Mounting(std::string_view claim) {
    return fmt::format("spec: {{volumes: [{{persistentVolumeClaim: {{claimName: {}}}}}]}}", claim);
  }
  void SetClass(std::string_view provisioner) {
    Set(MakeObject<api::StorageClass>(
        "disk",
        fmt::format("volumeBindingMode: WaitForFirstConsumer, provisioner: {}", provisioner)));
  }
  void SetClaim(std::string_view name, std::string_view overlay = "") {
    Set(MakeObject<api::PersistentVolumeClaim>(name, "spec: {storageClassName: disk}", overlay));
  }
  void SetVolume(std::string_view overlay = "") {
    Set(MakeObject<api::PersistentVolume>(
        "pv", "spec: {storageClassName: disk}, status: {phase: Available}", overlay));
  }
};

TEST_F(BindingVolumes, OneVolumeIsNeverChosenForTwoClaimsAndThePodWaitsUntilItIsBound) {
  SetClass("kubernetes.io/no-provisioner");
  SetClaim("one");
  SetClaim("two");
  Set(MakePod("first", "", Mounting("one")));
  SetVolume();
  Set(MakePod("second", "", Mounting("two")));
  ASSERT_EQ(volume_requests.size(), 1);
  EXPECT_THAT(MessageOf("second"), HasSubstr("didn't find available persistent volumes"));

  SetVolume("spec: {claimRef: {namespace: shop, name: one}}");
  EXPECT_EQ(NodeOf("first"), "");
  SetClaim(
      "one",
      "metadata: {annotations: {pv.kubernetes.io/bind-completed: 'yes'}}, spec: {volumeName: pv}");
  EXPECT_EQ(NodeOf("first"), "a");
}

TEST_F(BindingVolumes, APodStartsAgainWhenItsProvisionerGivesUpOrIsTooSlow) {
  SetClass("example.com");
  SetClaim("data");
  Set(MakePod("db", "cpu: 4", Mounting("data")));
  SetClaim("data", "metadata: {annotations: {volume.kubernetes.io/selected-node: a}}");
  SetClaim("data");
  EXPECT_THAT(MessageOf("db"), HasSubstr("provisioning failed"));
  EXPECT_EQ(Used("a"), 0);

  Advance(1s);
  EXPECT_EQ(volume_requests.size(), 2);
  Advance(600s);
  EXPECT_THAT(MessageOf("db"), HasSubstr("was not bound in time"));
}

TEST_F(BindingVolumes, APodWaitsForItsDriverToReachTheNodeOnlyIfTheDriverAsksForThat) {
  SetClass("example.com");
  SetClaim("data");
  const api::Pod pod = MakePod("db", "", Mounting("data"));
  Set(MakeObject<api::CsiDriver>("example.com", "spec: {}"));
  EXPECT_EQ(Evaluate(*engine, pod).value().feasible.size(), 1);

  Set(MakeObject<api::CsiDriver>("example.com", "spec: {preventPodSchedulingIfMissing: true}"));
  Set(pod);
  EXPECT_THAT(MessageOf("db"), HasSubstr("1 example.com CSI driver is not installed on the node"));
  Set(MakeObject<api::CsiNode>("a", "spec: {drivers: [{name: other.com}]}"));
  EXPECT_EQ(volume_requests.size(), 0);
  Set(MakeObject<api::CsiNode>("a", "spec: {drivers: [{name: example.com}]}"));
  EXPECT_EQ(volume_requests.size(), 1);
}

}  // namespace
}  // namespace berth::scheduler::testing

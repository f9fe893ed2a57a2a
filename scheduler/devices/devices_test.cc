#include "scheduler/devices/devices.h"

#include <fmt/format.h>

#include "api/codec/device_class.h"
#include "api/codec/resource_claim.h"
#include "api/codec/resource_slice.h"
#include "api/device_resource.h"
#include "api/gang.h"
#include "scheduler/reservations/calendar/testing.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using devices::ClaimPtr;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Plays the API server for claims. Each pod has a claim of its own name, and node a has four GPUs,
// named 0 to 3.
class WithDevices : public CalendarTest {
 protected:
  WithDevices() {
    rig.Set(MakeObject<api::DeviceClass>(
        "gpu",
        R"(spec: {selectors: [{cel: {expression: "device.driver == 'gpu.example.com'"}}]})"));
    AddGpuNode("a");
  }

  void AddGpuNode(const std::string& node, std::string_view model = "h100") {
    rig.Set(MakeNode(node, "cpu: 64"));
    SetSlice(node, model);
  }
  void SetSlice(const std::string& node, std::string_view model) {
    std::vector<std::string> gpus;
    gpus.reserve(4);
    for (int i = 0; i < 4; ++i)
      gpus.push_back(
          fmt::format("{{name: '{}', attributes: {{model: {{string: {}}}}}}}", i, model));
    rig.Set(MakeObject<api::ResourceSlice>(
        node, fmt::format("spec: {{driver: gpu.example.com, nodeName: {0}, pool: {{name: {0}, "
                          "generation: 1, resourceSliceCount: 1}}, devices: [{1}]}}",
                          node, fmt::join(gpus, ", "))));
    Sync();
  }

  void AddClaim(const std::string& name, int count, std::string_view more = "") {
    Store(MakeObject<api::ResourceClaim>(
        name, fmt::format("spec: {{devices: {{requests: [{{name: r, exactly: {{deviceClassName: "
                          "gpu, count: {}, {}}}}}]}}}}",
                          count, more)));
  }
  void AddUser(const std::string& name, const std::string& claim, std::string_view meta = "",
               std::string_view spec = "") {
    AddPod(name, 0,
           fmt::format("resourceClaims: [{{name: c, resourceClaimName: {}}}], {}", claim, spec),
           meta);
    Sync();
  }
  void Run(const std::string& name, int count, std::string_view meta = "",
           std::string_view spec = "") {
    AddClaim(name, count);
    AddUser(name, name, meta, spec);
  }
  void Hold(std::string_view name, int count, std::string_view more = "") {
    rig.Set(MakeObject<api::Reservation>(
        name,
        fmt::format("spec: {{devices: [{{deviceClassName: gpu, count: {}}}], owners: [{{selector: "
                    "{{matchLabels: {{app: web}}}}}}]}}",
                    count),
        fmt::format("spec: {{{}}}", more)));
    Sync();
  }

  // As kube-controller-manager does when the pod has gone.
  void Clear(const std::string& name) {
    api::ResourceClaim claim = claims.at(name);
    claim.allocation.reset();
    claim.reserved_for.clear();
    Store(std::move(claim));
    Sync();
  }
  void End(const std::string& pod) {
    rig.Delete(pod);
    Sync();
    Clear(pod);
  }
  void AllocateElsewhere(const std::string& name, const std::string& device) {
    AddClaim(name, 1);
    api::ResourceClaim claim = claims.at(name);
    claim.allocation = {.results = {{"r", Gpu(device)}}};
    Store(std::move(claim));
  }

  static api::DeviceId Gpu(const std::string& name) { return {"gpu.example.com", "a", name}; }

  // "admit", or why not.
  std::string Ask(const std::string& device) {
    const api::Ruling ruling =
        rig.engine->Get<devices::Devices>().Judge({"rival-" + device, {Gpu(device)}}, rig.now);
    return ruling.kind == api::Ruling::Kind::kRefuse ? ruling.reason : "admit";
  }

  void Store(api::ResourceClaim claim) { rig.Set(claims[claim.meta.name] = claim); }

  // Carries out one write, and says whether there was one.
  bool WriteOnce() {
    if (!rig.device_writes.empty()) {
      const Decision write = rig.device_writes.front();
      rig.device_writes.pop_front();
      write.Visit<devices::CreateShieldClaim, devices::DeleteShieldClaim, devices::ListHeldDevices>(
          [this](const auto& it) { Carry(it); });
      return true;
    }
    if (rig.volume_requests.empty()) return false;
    const PatchObjects request = rig.volume_requests.front();
    rig.volume_requests = {rig.volume_requests.begin() + 1, rig.volume_requests.end()};
    for (const AnyObject& it : request.outcome) Store(*it.As<api::ResourceClaim>());
    return true;
  }
  void Sync() {
    while (writes && WriteOnce()) ASSERT_FALSE(HasAnOverlap() && !expects_overlaps);
  }
  void Pass(Duration time) {
    for (const Time end = rig.now + time; rig.now < end; Sync())
      rig.RunUntil(std::min(end, rig.now + 1s));
  }

  std::string DevicesOf(const std::string& claim) const {
    std::string names;
    if (const auto& allocation = claims.at(claim).allocation) {
      for (const auto& it : allocation->results) names += it.id.device;
    }
    return names;
  }
  std::string Shielded() const {
    std::string names;
    for (const auto& [name, claim] : claims)
      names += claim.meta.ns == "berth-system" ? DevicesOf(name) : "";
    return names;
  }

  std::map<std::string, api::ResourceClaim> claims;
  std::set<std::string> listed;
  bool writes = true;
  bool expects_overlaps = false;

 private:
  bool HasAnOverlap() const {
    std::set<api::DeviceId> seen;
    for (const auto& [name, claim] : claims) {
      for (const api::DeviceId& id :
           devices::DevicesOf(claim.allocation.value_or(api::DeviceAllocation()))) {
        if (!seen.insert(id).second) return true;
      }
    }
    return false;
  }
  void Carry(const devices::CreateShieldClaim& it) {
    const api::Requirement is_the_node{.key = "metadata.name", .values = {it.node}};
    Store({.meta = {.ns = "berth-system",
                    .name = it.name,
                    .uid = it.name,
                    .labels = {{std::string(api::ShieldPod::kShieldLabel), "true"}}},
           .allocation = {{.results = {{"held", it.device}},
                           .node_selector = api::NodeSelector{{.fields = {is_the_node}}}}}});
  }
  void Carry(const devices::DeleteShieldClaim& it) {
    if (const auto gone = claims.extract(it.claim.name)) rig.Remove(gone.mapped());
  }
  void Carry(const devices::ListHeldDevices& it) { listed = it.keys; }
};

constexpr std::string_view kOwner = "labels: {app: web}";
constexpr std::string_view kBorrower = "annotations: {berth.dev/borrow: 'true'}";
constexpr std::string_view kStock = "schedulerName: default-scheduler";

TEST_F(WithDevices, ABurstTakesEachDeviceOnceAndIsBoundOnlyWhenThatIsStored) {
  writes = false;
  for (const char* pod : {"one", "two", "three"}) Run(pod, 2);
  EXPECT_EQ(rig.NodeOf("one"), "");
  writes = true;
  Sync();
  EXPECT_EQ(DevicesOf("one") + "/" + DevicesOf("two") + "/" + DevicesOf("three"), "01/23/");
  EXPECT_EQ(rig.NodeOf("one") + rig.NodeOf("two"), "aa");
  EXPECT_THAT(rig.MessageOf("three"), HasSubstr("1 cannot allocate all claims"));
}

TEST_F(WithDevices, APodIsTriedAgainWhenItsSliceItsClaimOrItsClaimsNameAppears) {
  Run("full", 4);
  rig.Set(MakeNode("b", "cpu: 4"));
  Run("needs-a-slice", 1);
  SetSlice("b", "h100");
  EXPECT_EQ(rig.NodeOf("needs-a-slice"), "b");

  AddUser("needs-a-claim", "late");
  EXPECT_THAT(rig.MessageOf("needs-a-claim"), HasSubstr(R"(could not find ResourceClaim "late")"));
  AddClaim("late", 1);
  Sync();
  EXPECT_EQ(rig.NodeOf("needs-a-claim"), "b");

  AddPod("templated", 0, "resourceClaims: [{name: c, resourceClaimTemplateName: t}]");
  AddClaim("made", 1);
  claims.at("made").meta.controller = {"Pod", "templated", "templated"};
  Store(claims.at("made"));
  rig.pods.at("templated").spec.Edit().resource_claims[0].claim = "made";
  rig.Set(rig.pods.at("templated"));
  Sync();
  EXPECT_EQ(rig.NodeOf("templated"), "b");
}

TEST_F(WithDevices, APodIsTriedAgainWhenAnAllocatedClaimIsDeleted) {
  AllocateElsewhere("other", "0");
  Run("pod", 4);
  ASSERT_EQ(rig.NodeOf("pod"), "");
  rig.Remove(claims.extract("other").mapped());
  Sync();
  EXPECT_EQ(rig.NodeOf("pod"), "a");
}

TEST_F(WithDevices, ABadSelectorFailsOnlyItsOwnPod) {
  AddClaim(
      "bad", 1,
      R"(selectors: [{cel: {expression: "device.attributes['gpu.example.com'].colour == 'red'"}}])");
  AddUser("bad", "bad");
  Run("good", 1);
  EXPECT_THAT(rig.MessageOf("bad"), HasSubstr(".colour == 'red'"));
  EXPECT_EQ(rig.NodeOf("good"), "a");
}

TEST_F(WithDevices, AHigherPodEvictsNobodyForADevice) {
  Run("low", 4);
  Run("high", 1, "", "priority: 10");
  EXPECT_THAT(rig.Victims(), IsEmpty());
}

TEST_F(WithDevices, AGangSharesOneClaim) {
  AddGpuNode("b");
  AddClaim("shared", 4);
  for (const char* pod : {"one", "two"})
    AddUser(pod, "shared",
            fmt::format("labels: {{{}: red, {}: '2'}}", api::kGangNameKey, api::kGangSizeKey));
  EXPECT_NE(rig.NodeOf("one"), "");
  EXPECT_EQ(rig.NodeOf("one"), rig.NodeOf("two"));
  EXPECT_EQ(claims.at("shared").reserved_for.size(), 2);
}

TEST_F(WithDevices, ASharedClaimIsCountedOnceWhicheverOfItsPodsRun) {
  AddClaim("shared", 2);
  const ResourceId gpus =
      *rig.engine->cluster().ledger.resources().Find(api::DeviceResourceOf("gpu"));
  for (const char* pod : {"zed", "abe"}) {
    AddUser(pod, "shared");
    EXPECT_EQ(rig.Used("a", gpus), 2);
  }
  rig.Delete("zed");
  EXPECT_EQ(rig.Used("a", gpus), 2);
}

TEST_F(WithDevices, AFailedBindingGivesTheDevicesBack) {
  rig.hold_binds = true;
  Run("pod", 4);
  ASSERT_EQ(DevicesOf("pod"), "0123");
  rig.FailBind();
  rig.hold_binds = false;
  rig.Settle();
  Sync();
  EXPECT_EQ(DevicesOf("pod"), "");
  Pass(2s);
  EXPECT_EQ(rig.NodeOf("pod"), "a");
}

TEST_F(WithDevices, AnAllocationThatKeepsThePodFromAllOtherNodesIsCleared) {
  rig.hold_binds = true;
  Run("pod", 1);
  AddGpuNode("b");
  rig.nodes.at("a").unschedulable = true;
  rig.hold_binds = false;
  rig.Restart();
  Pass(3s);
  EXPECT_EQ(rig.NodeOf("pod"), "b");
}

TEST_F(WithDevices, AProfileWithoutThePluginBindsNoSuchPod) {
  rig.SetProfile("berth", "plugins: {multiPoint: {disabled: [{name: DynamicResources}]}}");
  Run("pod", 1);
  EXPECT_THAT(rig.MessageOf("pod"), HasSubstr("Berth cannot evaluate spec.resourceClaims"));
}

TEST_F(WithDevices, TheGuardKnowsOfWritesInFlightAndOfWhatItHasAdmitted) {
  writes = false;
  Run("pod", 1);
  EXPECT_THAT(Ask("0"), HasSubstr("allocated to another claim"));
  EXPECT_EQ(Ask("1"), "admit");
  Run("next", 1);
  writes = true;
  Sync();
  EXPECT_EQ(DevicesOf("next"), "2");
}

TEST_F(WithDevices, APodThatLosesARaceWithdrawsAndAShieldRemindsOthersOfTheSurvivor) {
  expects_overlaps = true;
  AddUser("rival", "rival", "", kStock);
  Run("pod", 1);
  ASSERT_EQ(DevicesOf("pod") + rig.NodeOf("pod"), "0");
  AllocateElsewhere("rival", "0");
  Pass(5s);
  EXPECT_EQ(DevicesOf("pod") + rig.NodeOf("pod") + Shielded(), "1a0");
  Clear("rival");
  EXPECT_EQ(Shielded(), "");
}

TEST_F(WithDevices, AHoldKeepsItsNumberOfDevicesFromEverybodyButItsOwner) {
  writes = false;
  Hold("launch", 2);
  EXPECT_EQ(Says("launch", "Ready"), "False Shielding");
  writes = true;
  Sync();
  EXPECT_EQ(Says("launch", "Ready") + " " + Shielded(), "True Held 01");
  EXPECT_THAT(listed, ElementsAre("gpu.example.com_a_0", "gpu.example.com_a_1"));
  EXPECT_THAT(rig.ShieldPods(), IsEmpty());
  Run("large", 3);
  Run("stranger", 2);
  EXPECT_THAT(rig.MessageOf("large"), HasSubstr("had devices reserved for other pods"));
  EXPECT_THAT(Ask("0"), HasSubstr("held by a Reservation"));
  Run("owner", 2, kOwner);
  EXPECT_EQ(DevicesOf("stranger") + "/" + DevicesOf("owner") + "/" + Shielded(), "23/01/");
  EXPECT_EQ(rig.ClaimOf("owner"), "launch");
  EXPECT_THAT(listed, IsEmpty());
}

TEST_F(WithDevices, AnOwnerThatAsksForAllGetsThoseOfItsSlot) {
  Hold("launch", 4, "reuse: Pool");
  AddClaim("owner", 0, "allocationMode: All");
  AddUser("owner", "owner", kOwner);
  EXPECT_EQ(rig.ClaimOf("owner") + DevicesOf("owner") + "/" + Shielded(), "launch0123/");
  End("owner");
  EXPECT_EQ(Shielded(), "0123");
}

TEST_F(WithDevices, OneSlotDoesNotHoldTheSameDevicesAsTwoClasses) {
  rig.Set(MakeObject<api::DeviceClass>("any", "spec: {}"));
  Hold("both", 4, "devices: [{deviceClassName: gpu, count: 4}, {deviceClassName: any, count: 4}]");
  EXPECT_EQ(rig.StatusOf("both").held, 0);
}

TEST_F(WithDevices, TheGuardLetsAnotherSchedulerShareADeviceThatIsNotHeld) {
  AllocateElsewhere("first", "0");
  const api::AllocationReview second{
      .claim_uid = "second", .devices = {Gpu("0")}, .may_share = true};
  EXPECT_NE(rig.engine->Get<devices::Devices>().Judge(second, rig.now).kind,
            api::Ruling::Kind::kRefuse);
}

TEST_F(WithDevices, NoRestartDuringAHandoverExposesOrLeaksADevice) {
  Hold("pool", 2, "reuse: Pool");
  Run("stranger", 2);
  for (int steps = 0; steps < 5; ++steps) {
    writes = false;
    Run("owner", 2, kOwner);
    for (int i = 0; i < steps; ++i) WriteOnce();
    rig.volume_requests.clear();
    rig.Restart();
    rig.engine->Get<devices::Devices>().shields().SetListed(listed);
    for (const char* held : {"0", "1"}) EXPECT_NE(Ask(held), "admit") << steps;
    writes = true;
    Pass(10s);
    EXPECT_EQ(rig.ClaimOf("owner") + DevicesOf("owner") + Shielded(), "pool01") << steps;
    End("owner");
    EXPECT_EQ(Shielded(), "01");
  }
}

TEST_F(WithDevices, TheNextOwnerGetsTheSlotOfOneWhoseBindingFailed) {
  Hold("launch", 2);
  Run("stranger", 2);
  rig.hold_binds = true;
  Run("first", 2, kOwner);
  Run("rival", 2);
  rig.FailBind();
  rig.hold_binds = false;
  rig.Settle();
  rig.Delete("first");
  Pass(5s);
  EXPECT_EQ(Shielded(), "01");
  Run("second", 2, kOwner);
  EXPECT_EQ(rig.ClaimOf("second") + DevicesOf("second") + rig.NodeOf("rival"), "launch01");
}

TEST_F(WithDevices, ASlotGoesWhereEveryDeviceOfItsClassMatches) {
  AddGpuNode("b", "a100");
  Hold(
      "launch", 4,
      R"(devices: [{deviceClassName: gpu, count: 4, selectors: [{cel: {expression: "device.attributes['gpu.example.com'].model == 'a100'"}}]}], count: 2)");
  ASSERT_EQ(rig.StatusOf("launch").slots.size(), 1);
  EXPECT_EQ(rig.StatusOf("launch").slots[0].node, "b");
  EXPECT_THAT(MessageOf("launch", "Ready"), HasSubstr("didn't match the selectors"));
}

TEST_F(WithDevices, AHoldNamesAMistypedClassOrAttribute) {
  Hold("launch", 1, "devices: [{deviceClassName: gpus}]");
  EXPECT_THAT(MessageOf("launch", "Ready"), HasSubstr("there is no DeviceClass gpus"));
  Hold(
      "launch", 1,
      R"(devices: [{deviceClassName: gpu, selectors: [{cel: {expression: "device.attributes['gpu.example.com'].modle == 'h100'"}}]}])");
  EXPECT_THAT(MessageOf("launch", "Ready"), HasSubstr("no such key: modle"));
  Hold("launch", 1);
  EXPECT_EQ(Says("launch", "Ready"), "True Held");
}

TEST_F(WithDevices, TwoClassesOfTheSameDevicesAreNotBothHeld) {
  rig.Set(MakeObject<api::DeviceClass>("any", "spec: {}"));
  Hold("first", 4);
  Hold("second", 1, "devices: [{deviceClassName: any}]");
  EXPECT_EQ(rig.StatusOf("second").held, 0);
  AddClaim("pod", 1, "adminAccess: false");
  claims.at("pod").spec.requests[0].alternatives[0].device_class = "any";
  Store(claims.at("pod"));
  AddUser("pod", "pod");
  EXPECT_EQ(rig.NodeOf("pod"), "");
}

TEST_F(WithDevices, ASlotGathersDevicesAsTheyComeFree) {
  Run("one", 2);
  Run("two", 2);
  Hold("launch", 4, "leadTime: 1h");
  Run("rival", 1);
  End("one");
  EXPECT_EQ(Shielded() + rig.NodeOf("rival"), "01");
  End("two");
  EXPECT_EQ(Says("launch", "Ready") + " " + Shielded(), "True Held 0123");
}

TEST_F(WithDevices, AQuotaOnTheClassLimitsAHold) {
  rig.Set(MakeObject<api::ResourceQuota>(
      "gpus", "spec: {hard: {gpu.deviceclass.resource.k8s.io/devices: 3}}"));
  Run("own", 2);
  Hold("launch", 1, "count: 2");
  EXPECT_EQ(Says("launch", "Ready") + " " + Shielded(), "False QuotaLimit 2");
}

TEST_F(WithDevices, AHoldLikeAWorkloadHasTheDevicesOfItsTemplate) {
  rig.Set(MakeObject<api::ResourceClaimTemplate>("two",
                                                 "spec: {spec: {devices: {requests: [{name: r, "
                                                 "exactly: {deviceClassName: gpu, count: 2}}]}}}"));
  rig.Set(MakeObject<api::Job>("train",
                               "spec: {template: {spec: {schedulerName: berth, containers: [{}], "
                               "resourceClaims: [{name: c, resourceClaimTemplateName: two}]}}}"));
  rig.Set(MakeObject<api::Reservation>("launch", "spec: {like: {kind: Job, name: train}}"));
  Sync();
  EXPECT_EQ(Says("launch", "Ready") + " " + Shielded(), "True Held 01");
}

TEST_F(WithDevices, BookingsShareDevicesThatOnlyAShortPodMayUseBefore) {
  const auto window = [](Duration from, Duration until) {
    return fmt::format("firm: true, atEnd: Evict, startAt: '{}', expiresAt: '{}'", At(from),
                       At(until));
  };
  Hold("morning", 3, window(10min, 20min));
  Hold("noon", 3, window(20min, 30min));
  Hold("clash", 2, window(15min, 25min));
  EXPECT_EQ(Says("morning") + ", " + Says("noon") + ", " + Says("clash") + " " + Shielded(),
            "True Booked, True Booked, False NoRoom 012");
  Run("lasting", 2);
  Run("short", 2, "", "activeDeadlineSeconds: 60");
  EXPECT_EQ(rig.NodeOf("lasting") + "/" + rig.NodeOf("short"), "/a");
  End("short");
  Pass(10min);
  Run("owner", 3, kOwner);
  EXPECT_EQ(rig.ClaimOf("owner"), "morning");
}

TEST_F(WithDevices, ARecallNeverForcesOutABorrowerThatIsSlowToStop) {
  Hold("launch", 4, "lend: {graceSeconds: 30}, reuse: Pool");
  Run("borrower", 4, fmt::format("{}, finalizers: [example.com/slow]", kBorrower));
  Run("owner", 4, kOwner);
  const Time end_of_its_grace = rig.now + 30s;
  Pass(10min);
  EXPECT_EQ(rig.pods.at("borrower").meta.deleted, end_of_its_grace);
  EXPECT_EQ(DevicesOf("borrower") + "/" + DevicesOf("owner") + rig.NodeOf("owner"), "0123/");
}

TEST_F(WithDevices, AnOwnerWaitsForABorrowersClaimNotOnlyForItsPod) {
  Hold("launch", 2, "lend: {graceSeconds: 30}, reuse: Pool");
  Run("stranger", 2);
  Run("borrower", 2, kBorrower);
  ASSERT_EQ(DevicesOf("borrower") + Shielded() + " " + Says("launch", "Ready"), "01 True Held");
  Run("owner", 2, kOwner);
  EXPECT_EQ(rig.pods.at("borrower").meta.deleted, rig.now + 30s);
  Pass(40s);
  ASSERT_FALSE(rig.pods.contains("borrower"));
  EXPECT_EQ(rig.NodeOf("owner"), "");
  Clear("borrower");
  EXPECT_EQ(rig.ClaimOf("owner") + DevicesOf("owner"), "launch01");
}

}  // namespace
}  // namespace berth::scheduler::testing

// What autoscalers are asked for, and by which pod.

#include <ranges>

#include <gmock/gmock.h>

#include "api/autoscaling.h"
#include "api/offer_terms.h"
#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class Asking : public ::testing::Test, public Rig {
 protected:
  Asking() : Rig(/*shields=*/true) { Set(MakeNode("small", "cpu: 1")); }

  void Launch(std::string_view resources, std::string_view spec = "") {
    Set(MakeReservation("launch", resources, spec));
  }
  void AddOwners(int count, std::string_view requests) {
    for (int i = 0; i < count; ++i) Set(MakeOwner(fmt::format("web-{}", owners_++), requests));
  }
  void AddNodeIn(const std::string& zone, std::string_view name, std::string_view size) {
    api::Node node = MakeNode(name, size);
    node.meta.labels["zone"] = zone;
    node.meta.created = now;
    Set(node);
  }
  void LaunchLike(std::string_view pod_spec, std::string_view spec) {
    Set(MakeObject<api::Deployment>("web",
                                    fmt::format("spec: {{template: {{metadata: {{labels: {{app: "
                                                "web}}}}, spec: {{schedulerName: berth, {}}}}}}}",
                                                pod_spec)));
    Set(MakeObject<api::Reservation>(
        "launch", fmt::format("spec: {{like: {{kind: Deployment, name: web}}, {}}}", spec)));
  }

  std::vector<CreateShieldPod> Pending() const {
    std::vector<CreateShieldPod> pending;
    for (const auto& [name, it] : shield_pods) {
      if (it.role == api::ShieldPod::Role::kPending) pending.push_back(raised.at(name));
    }
    return pending;
  }

  // For each pending shield: which of the zones a, b and c it would go to.
  std::vector<std::string> ZonesAskedFor() const {
    std::vector<std::string> all;
    for (const CreateShieldPod& it : Pending()) {
      std::string& zones = all.emplace_back();
      for (const std::string zone : {"a", "b", "c"}) {
        if (it.wants.placement.Selects({.labels = {{"zone", zone}}})) zones += zone;
      }
    }
    return all;
  }

  int64_t CountShownAs(std::string_view reason) const {
    return std::ranges::count_if(pods | std::views::values, [&](const api::Pod& it) {
      return it.not_scheduled && it.not_scheduled->reason == reason;
    });
  }
  int64_t CountAsking() const { return std::ssize(Pending()) + CountShownAs("Unschedulable"); }
  bool IsReady() const {
    return api::FindCondition(StatusOf("launch").conditions, "Ready")->IsTrue();
  }

 private:
  int owners_ = 0;
};

TEST_F(Asking, ASlotToleratesItsResourcesTaintOnlyWhileAdmissionLetsPods) {
  Set(MakeNode("gpu", "nvidia.com/gpu: 2",
               "spec: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}"));
  Launch("nvidia.com/gpu: 1");
  EXPECT_FALSE(IsReady());
  EXPECT_THAT(Pending().at(0).wants.placement.tolerations, IsEmpty());

  auto record = MakeObject<api::PriorityClass>(api::ShieldPod::kPriorityClass, "");
  record.meta.annotations[std::string(api::kResourceTolerationKey)] = "true";
  Set(record);
  EXPECT_TRUE(IsReady());
  Restart();
  EXPECT_TRUE(IsReady());
  record.meta.annotations.clear();
  Set(record);
  EXPECT_FALSE(IsReady());
}

TEST(TolerationsForResources, AreOnlyForExtendedOnes) {
  EXPECT_THAT(
      api::TolerationsForResources({{"cpu", 1},
                                    {"hugepages-2Mi", 1},
                                    {"kubernetes.io/x", 1},
                                    {"a.kubernetes.io/x", 1},
                                    {"amd.com/gpu", 1}}),
      ElementsAre(api::Toleration{.key = "amd.com/gpu", .effect = api::TaintEffect::kNoSchedule}));
}

TEST_F(Asking, OwnersThatComeLaterLeaveTheAskingToTheirSlots) {
  Launch("cpu: 4", "count: 4");
  AddOwners(6, "cpu: 4");
  EXPECT_THAT(Pending(), SizeIs(4));
  EXPECT_EQ(CountShownAs("WaitingForSlot"), 4);
  EXPECT_EQ(CountShownAs("Unschedulable"), 2);
  EXPECT_THAT(MessageOf("web-0"), HasSubstr("Insufficient cpu"));
  EXPECT_THAT(MessageOf("web-0"), HasSubstr("a slot of Reservation launch"));
}

TEST_F(Asking, OwnersThatCameFirstFallSilentBeforeTheirSlotsAsk) {
  AddOwners(4, "cpu: 4");
  api::Reservation launch = MakeReservation("launch", "cpu: 4", "count: 4");
  launch.meta.resource_version = "1";
  engine->Apply(std::make_shared<const api::Reservation>(launch));
  int reports = 0;
  while (engine->NextDue().value_or(Time::max()) <= now) {
    for (const Decision& it : engine->Step(now)) {
      EXPECT_EQ(it.As<CreateShieldPod>(), nullptr)
          << "while the owners still show as Unschedulable";
      reports += it.As<ReportUnscheduled>() != nullptr ? 1 : 0;
    }
  }
  EXPECT_EQ(reports, 4);
}

TEST_F(Asking, AsManyAskAsNodesAreLackingWhileTheyComeOneByOne) {
  AddOwners(6, "cpu: 4");
  Launch("cpu: 4", "count: 4");
  for (int lacking = 6; lacking > 0; --lacking) {
    EXPECT_EQ(CountAsking(), lacking);
    Restart();
    EXPECT_EQ(CountAsking(), lacking);
    Set(MakeNode(fmt::format("new-{}", lacking), "cpu: 4"));
    Advance(1s);
  }
  EXPECT_EQ(CountAsking(), 0);
  EXPECT_THAT(engine->cluster().spoken_for, IsEmpty());
}

TEST_F(Asking, APoolSlotSeatsAsManyAsFitAndNoneThatIsLarger) {
  Launch("cpu: 8", "reuse: Pool");
  Set(MakeOwner("huge", "cpu: 9"));
  AddOwners(5, "cpu: 2");
  EXPECT_EQ(CountShownAs("WaitingForSlot"), 4);
  EXPECT_EQ(pods.at("huge").not_scheduled->reason, "Unschedulable");
  Delete("web-0");
  EXPECT_EQ(pods.at("web-4").not_scheduled->reason, "WaitingForSlot");
}

TEST_F(Asking, ASmallOwnerGetsTheSeatThatALargerOneLeft) {
  Launch("cpu: 6", "reuse: Pool");
  AddOwners(2, "cpu: 4");
  AddOwners(1, "cpu: 2");
  EXPECT_EQ(CountShownAs("WaitingForSlot"), 2);
  EXPECT_THAT(Pending(), SizeIs(1));
}

TEST_F(Asking, AnOwnerOfTwoHoldsTakesOneSeat) {
  Launch("cpu: 4");
  Set(MakeReservation("second", "cpu: 4"));
  AddOwners(3, "cpu: 4");
  EXPECT_EQ(CountShownAs("WaitingForSlot"), 2);
  EXPECT_EQ(CountAsking(), 3);
}

TEST_F(Asking, OwnersKeepTheirSeatsUnderANewLeader) {
  Set(MakeReservation("wide", "cpu: 8"));
  AddOwners(1, "cpu: 2");
  Set(MakeReservation("narrow", "cpu: 2"));
  Set(MakeReservation("tight", "cpu: 2"));
  AddOwners(2, "cpu: 2");
  const auto told = [&] {
    std::vector<std::string> messages;
    for (const api::Pod& it : pods | std::views::values)
      messages.push_back(it.not_scheduled->message);
    return messages;
  };
  const std::vector<std::string> before = told();
  Restart();
  EXPECT_EQ(told(), before);
  EXPECT_THAT(Pending(), SizeIs(3));
}

TEST_F(Asking, OwnersAskAgainWhenTheirHoldGoesOrHasAskedInVain) {
  AddOwners(1, "cpu: 2");
  Launch("cpu: 400");
  Advance(14min);
  EXPECT_EQ(CountShownAs("WaitingForSlot"), 1);
  Advance(1min);
  EXPECT_EQ(CountShownAs("Unschedulable"), 1);

  Set(MakeReservation("second", "cpu: 4"));
  EXPECT_EQ(CountShownAs("WaitingForSlot"), 1);
  Delete("second");
  EXPECT_EQ(CountShownAs("Unschedulable"), 1);
}

TEST_F(Asking, OwnersAskWhileNoPendingShieldCan) {
  refuse_shield_pods = "exceeded quota";
  AddOwners(1, "cpu: 4");
  Launch("cpu: 4");
  EXPECT_EQ(CountShownAs("Unschedulable"), 1);

  Rig plain;
  plain.Set(MakeNode("small", "cpu: 1"));
  plain.Set(MakeReservation("launch", "cpu: 4"));
  plain.Set(MakeOwner("web", "cpu: 4"));
  EXPECT_EQ(plain.pods.at("web").not_scheduled->reason, "Unschedulable");
}

TEST_F(Asking, APendingShieldGoesBeforeItsSlotsShieldStarts) {
  Launch("cpu: 4");
  hold_shield_pods = true;
  Set(MakeNode("new", "cpu: 4"));
  for (; !shield_pod_writes.empty(); FinishShieldPodWrite(), Settle()) {
    const auto* raise = shield_pod_writes.back().As<CreateShieldPod>();
    if (raise == nullptr || raise->shield_pod.role != api::ShieldPod::Role::kShield) continue;
    EXPECT_THAT(Pending(), IsEmpty());
  }
  hold_shield_pods = false;
  Advance(1s);
  EXPECT_THAT(ShieldPods(), ElementsAre("shield new cpu=4"));
}

TEST_F(Asking, AnEditedPlacementIsAskedForAnew) {
  Launch("cpu: 4", "placement: {nodeSelector: {zone: a}}");
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("a"));
  Launch("cpu: 4", "placement: {nodeSelector: {zone: b}}");
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("b"));
}

TEST_F(Asking, PackedSlotsAskInTheZoneThatNeedsTheFewestNodes) {
  AddNodeIn("a", "a1", "cpu: 4");
  AddNodeIn("b", "b1", "cpu: 8");
  Launch("cpu: 4", "count: 3, minCount: 3, placement: {packBy: zone}");
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("b", "b", "b"));
  Launch("cpu: 4", "count: 3, placement: {packBy: zone}");
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("b"));
  AddNodeIn("b", "b2", "cpu: 4");
  EXPECT_TRUE(IsReady());
}

TEST_F(Asking, OneAsksFirstIfNoNodeHasAZone) {
  Launch("cpu: 4", "count: 3, placement: {packBy: zone}");
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("abc"));
  Advance(1h);
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("abc"));
  AddNodeIn("c", "c1", "cpu: 4");
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("c", "c"));
}

TEST_F(Asking, AZoneThatDoesNotGrowIsLeftForTheNextAndAllSlotsMoveThere) {
  AddNodeIn("a", "a1", "cpu: 8");
  AddNodeIn("b", "b1", "cpu: 4");
  Launch("cpu: 4", "count: 4, placement: {packBy: zone}");
  Advance(9min);
  AddNodeIn("a", "a2", "cpu: 4");
  Advance(9min);
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("a")) << "it has grown since";
  Advance(1min);
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("b", "b", "b", "b"));
  Restart();
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("b", "b", "b", "b"));
  Advance(10min);
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("c"));
  AddNodeIn("c", "c1", "cpu: 8");
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("c", "c", "c", "c"));
  AddNodeIn("c", "c2", "cpu: 8");
  EXPECT_TRUE(IsReady());
  EXPECT_THAT(StatusOf("launch").slots, Each(Field(&Hold::Slot::node, ::testing::StartsWith("c"))));
}

TEST_F(Asking, SlotsInUseKeepTheirZone) {
  AddNodeIn("a", "a1", "cpu: 4");
  Launch("cpu: 4", "count: 2, placement: {packBy: zone}");
  AddOwners(1, "cpu: 4");
  AddNodeIn("b", "b1", "cpu: 8");
  Advance(25min);
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("a"));
}

TEST_F(Asking, SlotsPackedByHostnameAskAsOnePodThatNamesNoHostname) {
  Launch("cpu: 1", "count: 3, placement: {packBy: kubernetes.io/hostname}");
  ASSERT_THAT(ShieldPods(), ElementsAre("pending - cpu=3", "shield small cpu=1"));
  EXPECT_TRUE(Pending()[0].wants.placement.Selects({}));
  Set(MakeNode("new", "cpu: 3"));
  Advance(1s);
  EXPECT_THAT(ShieldPods(),
              ElementsAre("shield new cpu=1", "shield new cpu=1", "shield new cpu=1"));
}

TEST_F(Asking, SpreadAsksOnlyForItsLabelAndNeverForTheHostname) {
  Launch("cpu: 2", "count: 2, placement: {spreadBy: kubernetes.io/hostname}");
  ASSERT_THAT(Pending(), SizeIs(2));
  EXPECT_TRUE(Pending()[0].wants.placement.Selects({}));
  EXPECT_THAT(Pending()[0].wants.affinity, IsEmpty());
  Launch("cpu: 2", "count: 2, placement: {spreadBy: zone}");
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("abc", "abc"));
  EXPECT_FALSE(Pending()[0].wants.placement.Selects({}));
}

TEST_F(Asking, SlotsOfPodsThatAvoidEachOtherAskForNodesOfTheirOwn) {
  for (const std::string_view spec :
       {"containers: [{resources: {requests: {cpu: 100m}}}], affinity: {podAntiAffinity: "
        "{requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, "
        "labelSelector: {matchLabels: {app: web}}}]}}",
        "containers: [{resources: {requests: {cpu: 100m}}, ports: [{hostPort: 80}]}]"}) {
    LaunchLike(spec, "count: 2");
    ASSERT_THAT(Pending(), SizeIs(1)) << spec;
    const std::vector<api::AffinityTerm> terms = Pending()[0].wants.affinity;
    ASSERT_THAT(terms, SizeIs(2));
    EXPECT_THAT(terms, Each(Field(&api::AffinityTerm::anti, true)));
    EXPECT_THAT(terms[0].namespaces, ElementsAre("shop"));
    EXPECT_TRUE(terms[0].selector->Matches({{"app", "web"}}));
    EXPECT_TRUE(terms[1].selector->Matches(
        {{"berth.dev/shield-group", api::ShieldGroupOf("shop/launch")}}));
    Delete("launch");
  }
}

TEST_F(Asking, ASlotAsksInTheZoneOfItsPodsVolume) {
  AddNodeIn("a", "a1", "cpu: 4");
  Set(MakeObject<api::PersistentVolume>(
      "disk",
      "spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, "
      "operator: In, values: [b]}]}]}}}"));
  Set(MakeObject<api::PersistentVolumeClaim>(
      "data",
      "metadata: {annotations: {pv.kubernetes.io/bind-completed: 'yes'}}, spec: {volumeName: "
      "disk}"));
  LaunchLike(
      "containers: [{resources: {requests: {cpu: 2}}}], volumes: [{name: d, persistentVolumeClaim: "
      "{claimName: data}}]",
      "count: 1");
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("b"));
}

TEST_F(Asking, WhereAPendingShieldWouldSeemToFitItsOwnerAsksInstead) {
  const std::string_view spec =
      "containers: [{resources: {requests: {cpu: 100m}}, ports: [{hostPort: 80}]}]";
  Set(MakeObject<api::Pod>("proxy", fmt::format("spec: {{nodeName: small, {}}}", spec)));
  LaunchLike(spec, "count: 1, owners: [{selector: {matchLabels: {app: web}}}]");
  Set(MakeObject<api::Pod>(
      "web",
      fmt::format("metadata: {{labels: {{app: web}}}}, spec: {{schedulerName: berth, {}}}", spec)));
  EXPECT_EQ(CountShownAs("Unschedulable"), 1);
  EXPECT_THAT(Pending(), IsEmpty());
}

TEST_F(Asking, SoDoesTheOwnerOfASlotThatGathersBecauseItMustSpread) {
  AddNodeIn("a", "a1", "cpu: 8");
  AddNodeIn("b", "b1", "cpu: 2");
  Set(MakePod("full", "cpu: 2", "spec: {nodeName: b1}"));
  const std::string_view spec =
      "containers: [{resources: {requests: {cpu: 2}}}], topologySpreadConstraints: [{maxSkew: 1, "
      "topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: "
      "web}}}]";
  LaunchLike(spec, "count: 2, leadTime: 1h, owners: [{selector: {matchLabels: {app: web}}}]");
  for (const char* name : {"web-1", "web-2"}) {
    Set(MakeObject<api::Pod>(
        name, fmt::format("metadata: {{labels: {{app: web}}}}, spec: {{schedulerName: berth, {}}}",
                          spec)));
  }
  EXPECT_EQ(CountShownAs("Unschedulable"), 1);
  EXPECT_THAT(Pending(), IsEmpty());
}

TEST_F(Asking, AnOwnerThatCouldGoToNoSlotAsksForItself) {
  Launch("cpu: 2", "count: 2, placement: {nodeSelector: {pool: a}}");
  Set(MakeOwner("elsewhere", "cpu: 2", "spec: {nodeSelector: {pool: b}}"));
  Set(MakeOwner("choosy", "cpu: 2", "spec: {nodeSelector: {disk: ssd}}"));
  EXPECT_EQ(pods.at("elsewhere").not_scheduled->reason, "Unschedulable");
  EXPECT_EQ(pods.at("choosy").not_scheduled->reason, "WaitingForSlot");
  EXPECT_THAT(Pending(), SizeIs(2));
}

TEST_F(Asking, WhileOneShieldAsksForAStatefulSetsVolumeItsOtherPodsAskToo) {
  for (const auto& [pod, zone] : {std::pair("db-0", "a"), {"db-1", "b"}, {"db-2", "c"}}) {
    Set(MakeObject<api::PersistentVolume>(
        zone,
        fmt::format("spec: {{nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions: "
                    "[{{key: zone, operator: In, values: [{}]}}]}}]}}}}}}",
                    zone)));
    Set(MakeObject<api::PersistentVolumeClaim>(
        fmt::format("data-{}", pod),
        fmt::format("metadata: {{annotations: {{pv.kubernetes.io/bind-completed: 'yes'}}}}, "
                    "spec: {{volumeName: {}}}",
                    zone)));
  }
  Set(MakeObject<api::StatefulSet>("db",
                                   "spec: {template: {spec: {schedulerName: berth, containers: "
                                   "[{resources: {requests: {cpu: 2}}}]}}, "
                                   "volumeClaimTemplates: [{metadata: {name: data}}]}"));
  Set(MakeObject<api::Reservation>("launch",
                                   "spec: {like: {kind: StatefulSet, name: db}, count: 3}"));
  for (const char* name : {"db-0", "db-1", "db-2"}) {
    api::Pod pod = MakePod(name, "cpu: 2");
    pod.meta.controller = {"StatefulSet", "db", "db"};
    Set(pod);
  }
  EXPECT_THAT(ZonesAskedFor(), ElementsAre("a"));
  EXPECT_EQ(CountShownAs("Unschedulable"), 2);
}

class AskingBesideAPeer : public Asking {
 protected:
  AskingBesideAPeer() {
    Set(api::Namespace{{.name = "shop", .labels = {{"berth.dev/offload", "true"}}}});
    peer = MakeNode("peer", "cpu: 100",
                    "metadata: {labels: {liqo.io/type: virtual-node}}, "
                    "spec: {taints: [{key: virtual-node.liqo.io/not-allowed, effect: NoExecute}]}");
    api::OfferTerms terms;
    terms.limits.pod.max = api::ParseResourceList("cpu=2").value();
    terms.WriteTo(peer.meta);
    Set(peer);
  }

  static constexpr std::string_view kTolerant = "spec: {tolerations: [{operator: Exists}]}";
  api::Node peer;
};

TEST_F(AskingBesideAPeer, APendingShieldNeverSelectsAVirtualNode) {
  Launch("cpu: 4", "placement: {tolerations: [{operator: Exists}]}");
  ASSERT_THAT(Pending(), SizeIs(1));
  EXPECT_FALSE(Pending()[0].wants.placement.Selects(peer.meta));
}

TEST_F(AskingBesideAPeer, AShieldAsksForAPodThatOnlyTheOffersTermsKeepAway) {
  Set(MakePod("large", "cpu: 4", kTolerant));
  ASSERT_THAT(ShieldPods(), ElementsAre("pending - cpu=4"));
  EXPECT_EQ(Pending()[0].shield_pod.pod, "shop/large");
  EXPECT_FALSE(Pending()[0].wants.placement.Selects(peer.meta));
  EXPECT_EQ(CountAsking(), 1);
  Restart();
  EXPECT_EQ(CountAsking(), 1);

  Delete("peer");
  Advance(5min);
  EXPECT_THAT(ShieldPods(), IsEmpty());
  EXPECT_EQ(CountShownAs("Unschedulable"), 1);
  Set(peer);
  Set(MakeNode("new", "cpu: 4"));
  Advance(10s);
  EXPECT_EQ(NodeOf("large"), "new");
  EXPECT_THAT(ShieldPods(), IsEmpty());
  EXPECT_THAT(engine->cluster().spoken_for, IsEmpty());
}

TEST_F(AskingBesideAPeer, NoShieldAsksForAPodThatAutoscalersJudgeRightly) {
  Set(MakePod("intolerant", "cpu: 4"));
  Set(MakePod("larger-than-all", "cpu: 400", kTolerant));
  Set(MakePod("expendable", "cpu: 4", "spec: {priority: -11, tolerations: [{operator: Exists}]}"));
  EXPECT_THAT(ShieldPods(), IsEmpty());
  EXPECT_EQ(CountShownAs("Unschedulable"), 3);
}

TEST_F(AskingBesideAPeer, AnOwnerWithASeatNeedsNoShieldOfItsOwn) {
  Set(MakeOwner("web", "cpu: 4", kTolerant));
  Launch("cpu: 4");
  EXPECT_EQ(CountAsking(), 1);
  EXPECT_EQ(CountShownAs("WaitingForSlot"), 1);
  Delete("launch");
  EXPECT_EQ(Pending().at(0).shield_pod.pod, "shop/web");
}

}  // namespace
}  // namespace berth::scheduler::testing

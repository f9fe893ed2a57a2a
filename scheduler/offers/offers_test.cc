#include <gmock/gmock.h>

#include "api/offer_terms.h"
#include "api/offloading.h"
#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using ::testing::HasSubstr;

class OffersTest : public ::testing::Test {
 protected:
  OffersTest() { OptIn("true"); }

  void OptIn(const std::string& value) {
    rig.Set(api::Namespace{{.name = "shop", .labels = {{"berth.dev/offload", value}}}});
  }

  static api::ResourceList List(std::string_view text) {
    return api::ParseResourceList(text).value();
  }

  void Offer(std::string_view name, std::string_view size, const api::OfferTerms& terms = {}) {
    api::Node node = MakeNode(name, size);
    terms.WriteTo(node.meta);
    rig.Set(std::move(node));
  }

  std::string Place(const std::string& name, std::string_view size, std::string_view yaml = "") {
    rig.Set(MakePod(name, size, yaml));
    return rig.NodeOf(name);
  }

  static api::Rooms Rooms(std::string_view rooms, std::string_view kinds) {
    return api::WithKinds(api::ParseRooms(rooms).value(), kinds).value();
  }

  // Returns the nodes of its pods, which have these numbers of CPUs.
  std::string PlaceGang(const std::string& name, const std::vector<int>& cpus, size_t least = 0) {
    const std::string yaml = fmt::format(
        "metadata: {{labels: {{pod-group.scheduling.sigs.k8s.io/name: {}, "
        "pod-group.scheduling.sigs.k8s.io/min-available: '{}'}}}}, "
        "spec: {{tolerations: [{{operator: Exists}}]}}",
        name, least == 0 ? cpus.size() : least);
    for (size_t i = 0; i < cpus.size(); ++i)
      Place(name + std::to_string(i), fmt::format("cpu: {}", cpus[i]), yaml);
    std::string nodes;
    for (size_t i = 0; i < cpus.size(); ++i) nodes += rig.NodeOf(name + std::to_string(i)) + ";";
    return nodes;
  }

  Rig rig;
};

TEST_F(OffersTest, LocalNodesFillFirstThenTheCheaperOfferThenTheDearer) {
  rig.Set(MakeNode("local", "cpu: 2"));
  Offer("cheap", "cpu: 2", {.prices = List("cpu=1")});
  Offer("dear", "cpu: 1000", {.prices = List("cpu=3")});
  int pods = 0;
  for (const char* node : {"local", "local", "cheap", "cheap", "dear"}) {
    EXPECT_EQ(Place(std::to_string(++pods), "cpu: 1"), node);
  }
}

TEST_F(OffersTest, WhichOfferIsCheaperDependsOnThePod) {
  Offer("cores", "cpu: 64, memory: 64Gi", {.prices = List("cpu=1,memory=2")});
  Offer("bytes", "cpu: 64, memory: 64Gi", {.prices = List("cpu=2,memory=1")});
  EXPECT_EQ(Place("solver", "cpu: 8, memory: 1Gi"), "cores");
  EXPECT_EQ(Place("cache", "cpu: 1, memory: 8Gi"), "bytes");
}

TEST_F(OffersTest, APodThatFitsNoSingleRemoteNodeWaitsUntilOneHasRoom) {
  Offer("west", "cpu: 16", {.rooms = api::ParseRooms("cpu=4;cpu=3").value()});
  EXPECT_EQ(Place("large", "cpu: 8"), "");
  EXPECT_THAT(rig.MessageOf("large"), HasSubstr("no single remote node with room"));
  EXPECT_EQ(Place("small", "cpu: 2"), "west");

  Offer("west", "cpu: 16", {.rooms = api::ParseRooms("cpu=8").value()});
  rig.Advance(std::chrono::seconds(10));
  EXPECT_EQ(rig.NodeOf("large"), "west");
}

TEST_F(OffersTest, TheLimitRangeIsHonoured) {
  Offer("west", "cpu: 16",
        {.limits = {.pod = {.min = List("cpu=100m")}, .container = {.max = List("cpu=2")}}});
  EXPECT_EQ(Place("tiny", "cpu: 10m"), "");
  EXPECT_THAT(rig.MessageOf("tiny"), HasSubstr("allow a pod at least 100m of cpu"));
  EXPECT_EQ(Place("large", "cpu: 3"), "");
  EXPECT_THAT(rig.MessageOf("large"), HasSubstr("allow a container at most 2 of cpu"));
  EXPECT_EQ(Place("fitting", "cpu: 2"), "west");
}

TEST_F(OffersTest, APodLeavesOnlyOnceItsNamespaceOptsIn) {
  OptIn("false");
  Offer("west", "cpu: 16");
  EXPECT_EQ(Place("web", "cpu: 1", "spec: {tolerations: [{operator: Exists}]}"), "");
  EXPECT_THAT(rig.MessageOf("web"), HasSubstr("not labelled berth.dev/offload=true"));
  OptIn("true");
  rig.Advance(std::chrono::seconds(10));
  EXPECT_EQ(rig.NodeOf("web"), "west");
}

TEST_F(OffersTest, APodThatCannotTravelIsToldWhy) {
  Offer("west", "cpu: 16");
  EXPECT_EQ(Place("agent", "cpu: 1", "metadata: {annotations: {berth.dev/stays-home: it is shy}}"),
            "");
  EXPECT_THAT(rig.MessageOf("agent"), HasSubstr("can't take the pod as it is shy"));
}

TEST_F(OffersTest, WithoutAVirtualNodeItGivesNoScore) {
  rig.Set(MakeNode("n1", "cpu: 2"));
  rig.Set(MakeNode("n2", "cpu: 4"));
  EXPECT_TRUE(rig.ScoresOf("Offers", MakePod("web", "cpu: 1")).empty());
}

TEST_F(OffersTest, APodBehindAServiceOrAPolicyLeavesOnlyOnceTheyHaveGone) {
  Offer("west", "cpu: 16");
  const api::Service service{{.ns = "shop", .name = "front"},
                             api::LabelSelector::Exactly({{"app", "web"}})};
  const api::NetworkPolicy policy{{.ns = "shop", .name = "deny-all"}};
  rig.Set(api::Service{{.ns = "shop", .name = "without-a-selector"}});
  rig.Set(api::NetworkPolicy{{.ns = "other", .name = "deny-all"}});
  rig.Set(service);
  EXPECT_EQ(Place("batch", "cpu: 1"), "west");
  EXPECT_EQ(Place("web", "cpu: 1", "metadata: {labels: {app: web}}"), "");
  EXPECT_THAT(rig.MessageOf("web"), HasSubstr("as Service front selects it"));

  rig.Set(policy);
  EXPECT_EQ(Place("guarded", "cpu: 1"), "");
  EXPECT_THAT(rig.MessageOf("guarded"), HasSubstr("as NetworkPolicy deny-all selects it"));
  EXPECT_EQ(Place("keen", "cpu: 1", "metadata: {annotations: {berth.dev/offload: Always}}"),
            "west");

  rig.engine->Remove(service);
  rig.engine->Remove(policy);
  rig.Advance(std::chrono::seconds(10));
  EXPECT_EQ(rig.NodeOf("web"), "west");
  EXPECT_EQ(rig.NodeOf("guarded"), "west");
}

TEST_F(OffersTest, WhatAdmissionMissedIsCheckedAgain) {
  Offer("west", "cpu: 16");
  int pods = 0;
  for (const auto& [yaml, why] :
       {std::pair("spec: {hostPID: true}", "hostPID"),
        {"spec: {volumes: [{name: a, hostPath: {path: /}}]}", "a volume that cannot travel"},
        {"spec: {automountServiceAccountToken: true}", "token"}}) {
    const std::string name = std::to_string(++pods);
    EXPECT_EQ(Place(name, "cpu: 1", yaml), "");
    EXPECT_THAT(rig.MessageOf(name), HasSubstr(why));
  }
}

TEST_F(OffersTest, APodWhoseAffinityExcludesTheOfferedPoolStays) {
  api::Node node = MakeNode("west", "cpu: 16");
  api::OfferTerms().WriteTo(node.meta);
  api::TwinPlacement{{{"life", "spot"}}}.WriteSelectorTo(node.meta);
  rig.Set(std::move(node));
  EXPECT_EQ(Place("steady", "cpu: 1", R"(
spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {
  nodeSelectorTerms: [{matchExpressions: [{key: life, operator: NotIn, values: [spot]}]}]}}}})"),
            "");
  EXPECT_THAT(rig.MessageOf("steady"), HasSubstr("excludes the nodes on offer"));
}

TEST_F(OffersTest, APodKeepsFromAPeerWhosePodSecurityItFailsOrThatRefusedItsLike) {
  const std::string locker =
      "spec: {tolerations: [{operator: Exists}], securityContext: {seccompProfile: {type: "
      "Unconfined}}}";
  Offer("strict", "cpu: 16", {.security = api::PodSecurity::kBaseline});
  Offer("wary", "cpu: 16", {.refused_shapes = {MakePod("another", "cpu: 1", locker).spec->shape}});
  EXPECT_EQ(Place("locker", "cpu: 1", locker), "");
  EXPECT_THAT(rig.MessageOf("locker"), ::testing::AllOf(HasSubstr("Pod Security baseline"),
                                                        HasSubstr("like this one refused")));
  EXPECT_EQ(Place("larger", "cpu: 2", locker), "wary");
}

TEST_F(OffersTest, APodFitsOnlyTheRoomsOfItsPlatform) {
  const auto on = [](const char* arch) {
    return fmt::format("spec: {{nodeSelector: {{kubernetes.io/arch: {}}}}}", arch);
  };
  api::Node node = MakeNode("west", "cpu: 64", "metadata: {labels: {kubernetes.io/arch: amd64}}");
  api::OfferTerms{.rooms = Rooms("cpu=2;cpu=8", "1*linux/amd64;1*linux/arm64"),
                  .platform = {"linux", "amd64"}}
      .WriteTo(node.meta);
  rig.Set(std::move(node));
  EXPECT_EQ(Place("plain", "cpu: 2"), "west");
  EXPECT_EQ(Place("large", "cpu: 4"), "");
  EXPECT_EQ(Place("arm", "cpu: 4", on("arm64")), "west");
  EXPECT_EQ(Place("intel", "cpu: 4", on("amd64")), "");
  EXPECT_EQ(Place("mainframe", "cpu: 1", on("s390x")), "");
}

TEST_F(OffersTest, AnUrgentPodEvictsFromOneRemoteNodeAndGoesBeforeTheOfferShowsItsRoom) {
  Offer("west", "cpu: 64", {.rooms = api::Rooms()});
  for (const auto& [pod, remote] : {std::pair("one", "x"), {"two", "y"}, {"three", "x"}})
    Place(pod, "cpu: 2",
          fmt::format("metadata: {{annotations: {{{}: {}}}}}, spec: {{nodeName: west}}",
                      api::kRemoteNodeKey, remote));
  const std::string urgent = "spec: {priority: 10, tolerations: [{operator: Exists}]}";
  Place("huge", "cpu: 6", urgent);
  EXPECT_THAT(rig.Victims(), ::testing::IsEmpty());
  Place("urgent", "cpu: 4", urgent);
  EXPECT_THAT(rig.Victims(), ::testing::UnorderedElementsAre("one", "three"));
  rig.Delete("one");
  rig.Delete("three");
  rig.Advance(std::chrono::seconds(10));
  EXPECT_EQ(rig.NodeOf("urgent"), "west");
  EXPECT_EQ(rig.Victims().size(), 2);
}

TEST_F(OffersTest, AGangStaysIfItFitsAndOtherwiseLeavesWholeForAPeerWithRoomForAll) {
  rig.Set(MakeNode("local", "cpu: 6"));
  Offer("liqo-cheap", "cpu: 64", {.rooms = Rooms("cpu=5", "2*/")});
  Offer("liqo-dear", "cpu: 64",
        {.prices = List("cpu=1"), .rooms = Rooms("cpu=8;cpu=4", "1*/;1*/")});
  EXPECT_EQ(PlaceGang("small", {1, 1}), "local;local;");
  EXPECT_EQ(PlaceGang("large", {4, 4, 4}), "liqo-dear;liqo-dear;liqo-dear;");
  EXPECT_EQ(PlaceGang("medium", {4, 4, 1}), "liqo-cheap;liqo-cheap;liqo-cheap;");
  EXPECT_EQ(PlaceGang("huge", {4, 4, 4, 4}), ";;;;");
}

TEST_F(OffersTest, APodThatJoinsAGangLateGoesWhereThatRuns) {
  rig.Set(MakeNode("local", "cpu: 3"));
  Offer("liqo-west", "cpu: 64");
  EXPECT_EQ(PlaceGang("here", {1, 1, 2}, 2), "local;local;;");
  EXPECT_THAT(rig.MessageOf("here2"), HasSubstr("its gang runs at home"));
  EXPECT_EQ(PlaceGang("there", {2, 2, 1}, 2), "liqo-west;liqo-west;liqo-west;");
}

}  // namespace
}  // namespace berth::scheduler::testing

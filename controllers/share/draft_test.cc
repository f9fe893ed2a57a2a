#include "controllers/share/draft.h"

#include <deque>

#include <gmock/gmock.h>

#include "api/shield_pod.h"
#include "controllers/share/publisher.h"

namespace berth::share {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class DraftTest : public testing::Test {
 protected:
  static api::ResourceList List(std::string_view text) {
    return api::ParseResourceList(text).value();
  }

  Node& AddNode(const std::string& name, const std::string& size, api::StringMap labels = {}) {
    Node& node = nodes.emplace_back();
    node.meta = {.name = name, .labels = std::move(labels)};
    node.status = {.allocatable = List(size + ",pods=100"), .conditions = {{"Ready", "True"}}};
    inventory.nodes.push_back(&node);
    return node;
  }

  void AddPod(const std::string& ns, const std::string& node, int64_t millicores) {
    api::Pod& pod = pods.emplace_back();
    pod.meta.ns = ns;
    pod.node_name = node;
    pod.spec.Edit().requests = {{"cpu", millicores}};
    inventory.pods.push_back(&pod);
  }

  api::Offer::Spec Spec() const { return DraftOffer(share, inventory).spec; }
  std::string Offered() const { return api::FormatResourceList(Spec().capacity); }
  std::string Rooms() const { return api::FormatRooms(Spec().terms.rooms.value()); }

  api::CapacityShare share{.meta = {.name = "b"}, .spec = {.ns = "guests", .percentage = 100}};
  std::deque<Node> nodes;
  std::deque<api::Pod> pods;
  Inventory inventory;
};

TEST_F(DraftTest, APercentageRoundsDownAndAFixedAmountOverridesIt) {
  AddNode("n1", "cpu=10,x.io/gpu=1");
  share.spec.percentage.reset();
  EXPECT_EQ(Offered(), "cpu=3,pods=30");
  share.spec.percentage = 90;
  EXPECT_EQ(Offered(), "cpu=9,pods=90");
  share.spec.resources = List("x.io/gpu=2");
  EXPECT_EQ(Offered(), "cpu=9,pods=90,x.io/gpu=1");
  share.spec.percentage.reset();
  EXPECT_EQ(Offered(), "x.io/gpu=1");
}

TEST_F(DraftTest, TheConsumersOwnPodsShrinkTheRoomsButNotTheOffer) {
  AddNode("n1", "cpu=8");
  AddPod("guests", "n1", 4000);
  EXPECT_EQ(Offered() + " " + Rooms(), "cpu=8,pods=100 cpu=4");
  AddPod("other-guests", "n1", 1000);
  EXPECT_EQ(Offered() + " " + Rooms(), "cpu=7,pods=99 cpu=3");
}

TEST_F(DraftTest, OnlyReadySchedulablePhysicalNodesCount) {
  AddNode("good", "cpu=1");
  AddNode("cordoned", "cpu=2").spec.unschedulable = true;
  AddNode("down", "cpu=4").status.conditions = {{"Ready", "Unknown"}};
  AddNode("tainted", "cpu=8").spec.taints = {{"gpu", "", "NoSchedule"}};
  AddNode("liqo-far", "cpu=16", {{"liqo.io/type", "virtual-node"}});
  EXPECT_EQ(Offered(), "cpu=1,pods=100");
  EXPECT_TRUE(Spec().neighbors.contains("liqo-far"));
  share.spec.tolerated_taints = {"gpu"};
  EXPECT_EQ(Offered(), "cpu=9,pods=200");
}

TEST_F(DraftTest, EachPoolHasItsOwnTotalAndPlatform) {
  AddNode("n1", "cpu=2", {{"pool", "a"}, {"kubernetes.io/arch", "amd64"}});
  AddNode("n2", "cpu=4", {{"pool", "b"}, {"kubernetes.io/arch", "arm64"}});
  EXPECT_EQ(Spec().labels.at("kubernetes.io/arch"), "amd64");
  EXPECT_EQ(Rooms() + " " + api::FormatKinds(*Spec().terms.rooms), "cpu=4;cpu=2 1*/arm64;1*/amd64");
  share.spec.node_selector = {{"pool", "b"}};
  EXPECT_EQ(Offered(), "cpu=4,pods=100");
  EXPECT_EQ(Spec().placement.node_selector, share.spec.node_selector);
  EXPECT_EQ(Spec().labels.at("kubernetes.io/arch"), "arm64");
}

TEST_F(DraftTest, CountsTheNodesOfEachRoomAndListsTheLargestFirst) {
  AddNode("n1", "cpu=4,memory=1Gi");
  AddNode("n2", "cpu=4,memory=2Gi");
  AddNode("n3", "cpu=1,memory=8Gi");
  AddNode("n4", "cpu=4,memory=2Gi");
  EXPECT_EQ(Rooms(), "cpu=4,memory=2Gi;cpu=1,memory=8Gi;cpu=4,memory=1Gi");
  EXPECT_EQ(api::FormatKinds(*Spec().terms.rooms), "2*/;1*/;1*/");
  for (int cpus = 5; cpus < 100; ++cpus) AddNode(std::to_string(cpus), fmt::format("cpu={}", cpus));
  EXPECT_EQ(Spec().terms.rooms->size(), 32);
  EXPECT_THAT(Rooms(), testing::AllOf(HasSubstr("cpu=99"), HasSubstr("memory=8Gi")));
}

TEST_F(DraftTest, KeepsWithinTheQuotasThatCountTwins) {
  AddNode("n1", "cpu=64,memory=64Gi");
  const api::ResourceQuota own{
      {.ns = "guests"},
      {{"requests.cpu", "cpu", false, 9600}, {"limits.memory", "memory", true, 1}}};
  const api::ResourceQuota other{{.ns = "other"}, {{"pods", "pods", false, 1}}};
  const api::ResourceQuota scoped{{.ns = "guests"},
                                  {{"pods", "pods", false, 0}},
                                  {{"PriorityClass", api::Requirement::Operator::kExists}}};
  inventory.quotas = {&own, &other, &scoped};
  EXPECT_EQ(Offered(), "cpu=9600m,memory=64Gi,pods=100");
}

TEST_F(DraftTest, TheConsumersHoldsStayOnOfferHoweverLittleElseIsFree) {
  AddNode("n1", "cpu=8");
  share.spec.percentage = 50;
  AddPod("berth-system", "n1", 3000);
  pods.back().spec.Edit().priority = api::ShieldPod::kPriority;
  pods.back().meta.annotations.emplace(api::ShieldPod::kReservationKey, "guests/hold");
  EXPECT_EQ(Offered() + " " + Rooms(), "cpu=4,pods=50 cpu=5");
  AddPod("natives", "n1", 4000);
  EXPECT_EQ(Offered() + " " + Rooms(), "cpu=3,pods=49 cpu=1");
}

TEST_F(DraftTest, AReservationIsOfferedAsItIsHeldAndOnlyOnce) {
  share.spec.reservation = "held";
  EXPECT_THAT(DraftOffer(share, inventory).obstacle->message,
              HasSubstr("guests/held does not exist"));
  const api::Resources slot = {{"cpu", 4000}};
  api::Reservation reservation;
  reservation.spec.reuse = api::Reservation::Reuse::kPool;
  reservation.spec.owners = {api::LabelSelector()};
  reservation.status.slots = {{.size = slot}, {.size = slot}, {.size = slot, .gathering = true}};
  reservation.status.usage = {{.claimed = {{"cpu", 1000}}}, {.claimed = slot}};
  inventory.reservation = &reservation;
  EXPECT_EQ(Offered() + " " + Rooms(), "cpu=8 cpu=3");

  api::CapacityShare rival = share;
  rival.meta.name = "a";
  inventory.shares = {&rival, &share};
  EXPECT_EQ(Offered(), "pods=0");
  EXPECT_FALSE(DraftOffer(rival, inventory).obstacle);
}

TEST(Publication, IsRenewedAtAThirdOfItsLife) {
  Publication publication{.issued = Time(1h)};
  publication.offer.spec.expires_at = publication.issued + 30min;
  EXPECT_EQ(publication.RenewalDue(), publication.issued + 10min);
}

}  // namespace
}  // namespace berth::share

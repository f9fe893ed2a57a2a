// Two real engines, joined by the plans of the virtual kubelet and of the provider.

#include "controllers/virtual_kubelet/hold_plan.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "api/codec/reservation.h"
#include "api/codec/workload.h"
#include "api/offloading.h"
#include "api/peer_hold.h"
#include "controllers/share/peer_hold_ends.h"
#include "scheduler/reservations/calendar/testing.h"

namespace berth::virtual_kubelet {
namespace {

using namespace std::chrono_literals;
using scheduler::testing::CalendarTest;
using scheduler::testing::kMonday;
using scheduler::testing::MakeNode;
using scheduler::testing::MakeObject;
using scheduler::testing::MakeReservation;
using scheduler::testing::Rig;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr Duration kLifeOfAnOffer = 30min;

// Its nodes have eight GPUs each. The offer claims room for more.
struct Peer {
  std::string node;
  std::string prices;
  Rig rig{/*shields=*/true};
  api::CapacityShare share{.spec = {.ns = "shop", .allows_holds = true}};
  HoldPlanner planner;
  bool is_reachable = true;
  bool renews_regardless = false;  // The link is cut one way only.
  bool has_ended = false;
  int writes = 0;

  const api::Reservation* hold() const {
    return api::Find(rig.reservations, RemoteHoldName("train"));
  }
  int64_t CountHeld() const {
    if (hold() == nullptr) return 0;
    const api::Reservation::Status& status = hold()->status;
    return std::ssize(status.slots) + (status.booking ? std::ssize(status.booking->nodes) : 0);
  }
};

// Home has one node, and the Reservation is called train.
class AtPeers : public CalendarTest {
 protected:
  AtPeers() {
    OptIn("true");
    AddNode("a");
  }

  void OptIn(const std::string& value) {
    rig.Set(api::Namespace{{.name = "shop", .labels = {{"berth.dev/offload", value}}}});
  }
  Peer& AddPeer(const std::string& name, int nodes, const std::string& price = "1") {
    Peer& peer = peers.emplace_back(api::VirtualNodeName(name), "nvidia.com/gpu=" + price);
    peer.rig.now = rig.now;
    peer.rig.pods_start = true;
    for (int i = 0; i < nodes; ++i) peer.rig.Set(MakeNode(std::to_string(i), Gpus(8)));
    peer.share.status.expires_at = rig.now + kLifeOfAnOffer;
    ShowNodeOf(peer);
    return peer;
  }
  void ShowNodeOf(const Peer& peer) {
    api::Node node = MakeNode(peer.node, "cpu: 64, " + Gpus(64));
    node.meta.labels.emplace(api::kNodeTypeLabel, api::kVirtualNodeType);
    node.taints = {{std::string(api::kVirtualNodeTaint), "true", api::TaintEffect::kNoExecute}};
    if (!peer.is_reachable) node.taints.push_back({"node.kubernetes.io/not-ready"});
    if (peer.has_ended) node.taints.push_back({std::string(api::kOfferEndedKey)});
    api::OfferTerms{.prices = api::ParseResourceList(peer.prices).value(),
                    .rooms = {{{{{"nvidia.com/gpu", 8}}, 8}}},
                    .takes_holds = true}
        .WriteTo(node.meta);
    rig.Set(std::move(node));
  }
  void SetLink(Peer& peer, bool is_up) {
    if (std::exchange(peer.is_reachable, is_up) != is_up) ShowNodeOf(peer);
  }

  static std::string Terms(int count) {
    return fmt::format("count: {}, placement: {{offload: Allow}}", count);
  }
  void Hold(int count, std::string_view more = "") {
    rig.Set(MakeReservation("train", Gpus(8), fmt::format("{}, {}", Terms(count), more)));
  }
  void AddTraveller(const std::string& name) {
    AddPod(name, 8, "tolerations: [{key: virtual-node.liqo.io/not-allowed, operator: Exists}]",
           "labels: {app: web, team: train}");
  }

  // One write at the peer, or one answer at home.
  void Step(Peer& peer) {
    peer.rig.RunUntil(rig.now);
    if (peer.is_reachable || peer.renews_regardless)
      peer.share.status.expires_at = rig.now + kLifeOfAnOffer;
    if (peer.hold() != nullptr &&
        share::EndOfPeerHold(*peer.hold(), {&peer.share}).value() <= rig.now)
      peer.rig.Delete(peer.hold()->meta.name);
    const bool has_ended = *peer.share.status.expires_at <= rig.now;
    if (std::exchange(peer.has_ended, has_ended) != has_ended) ShowNodeOf(peer);
    if (!consumer_lives) return;

    const api::Reservation* home = api::Find(rig.reservations, "train");
    const HoldStep step = peer.planner.Next(home, peer.is_reachable ? peer.hold() : nullptr,
                                            {.node = rig.nodes.at(peer.node).meta,
                                             .origin = "home",
                                             .reachable = peer.is_reachable,
                                             .waiting_owners = waiting_owners,
                                             .slots_outside = slots_outside,
                                             .offer_ends = *peer.share.status.expires_at,
                                             .now = rig.now});
    if (step.action == HoldStep::Action::kApply) Apply(peer, step.wanted);
    if (step.action == HoldStep::Action::kDelete) peer.rig.Delete(peer.hold()->meta.name);
    if (home == nullptr) return;
    api::Reservation answered = *home;
    answered.status.peers = WithAnswer(home->status.peers, peer.node, step.answer);
    if (answered.status != home->status) rig.Store(std::move(answered));
  }
  void Pass(Duration time, Duration pace = 1s) {
    for (const Time end = rig.now + time; rig.now < end;) {
      rig.RunUntil(rig.now + pace);
      for (Peer& peer : peers) Step(peer);
    }
  }

  // Sorted, of slots and bookings.
  std::string Nodes() const {
    std::multiset<std::string> nodes;
    for (const api::Reservation::Slot& it : rig.StatusOf("train").slots) nodes.insert(it.node);
    for (const std::string& it : BookedNodesOf("train")) nodes.insert(it);
    return fmt::format("{}", fmt::join(nodes, " "));
  }

  std::deque<Peer> peers;
  bool consumer_lives = true;
  int64_t waiting_owners = 0;
  int64_t slots_outside = 0;

 private:
  static void Apply(Peer& peer, const api::Reservation& wanted) {
    ++peer.writes;
    codec::Document document;
    auto sent =
        codec::Decode<api::Reservation>(document.Parse(codec::EncodeNew(wanted, nullptr)).value());
    ASSERT_THAT(sent.errors, IsEmpty());
    sent.meta.ns = "shop";
    sent.meta.uid = sent.meta.name;
    sent.meta.generation = 1;
    if (peer.hold() == nullptr || peer.hold()->spec != sent.spec)
      return peer.rig.Set(std::move(sent));
    api::Reservation renewed = *peer.hold();
    renewed.meta.annotations = sent.meta.annotations;
    peer.rig.Store(std::move(renewed));
  }
};

TEST_F(AtPeers, OnlyWhatFitsNowhereAtHomeGoesToTheCheapestAndIsReadyOnceThatIs) {
  const Peer& dear = AddPeer("dear", 4, "2");
  const Peer& cheap = AddPeer("cheap", 4, "1");
  Hold(3);
  EXPECT_EQ(Nodes(), "a liqo-cheap liqo-cheap");
  EXPECT_EQ(Says("train", "Ready"), "False AwaitingPeer");
  Pass(3s);
  EXPECT_EQ(Says("train", "Ready"), "True Held");
  EXPECT_EQ(cheap.hold()->status.held, 2);
  EXPECT_EQ(dear.hold(), nullptr);
  EXPECT_THAT(rig.ShieldPods(), ::testing::Each(::testing::Not(HasSubstr("liqo"))));
  EXPECT_EQ(api::IdleOn(rig.StatusOf("train"), cheap.node)["nvidia.com/gpu"], 16);
}

TEST_F(AtPeers, BothTheReservationAndItsNamespaceMustAllowIt) {
  const Peer& peer = AddPeer("west", 4);
  rig.Set(MakeReservation("other", Gpus(16), "placement: {tolerations: [{operator: Exists}]}"));
  EXPECT_THAT(rig.StatusOf("other").slots, IsEmpty());
  Hold(2);
  Pass(3s);
  OptIn("false");
  Pass(3s);
  EXPECT_EQ(Nodes(), "a");
  EXPECT_EQ(peer.hold(), nullptr);
}

TEST_F(AtPeers, WhatOneRefusesGoesToTheNextAndTheRestSaysWhy) {
  AddPeer("dear", 1, "2");
  Peer& cheap = AddPeer("cheap", 2, "1");
  Hold(5);
  Pass(10s);
  EXPECT_EQ(Nodes(), "a liqo-cheap liqo-cheap liqo-dear");
  EXPECT_THAT(MessageOf("train", "Ready"), HasSubstr("behind node liqo-cheap says: "));
  cheap.rig.Set(MakeNode("new", Gpus(8)));
  Pass(70s);
  EXPECT_EQ(Says("train", "Ready"), "True Held");
}

TEST_F(AtPeers, AnOwnerWaitsForTheGrantAndItsSlotStaysUntilItsTwinHasOne) {
  const Peer& peer = AddPeer("west", 1);
  AddPod("stranger", 8);
  Hold(1);
  AddPod("owner", 8, "tolerations: [{operator: Exists}]",
         "labels: {app: web}, annotations: {berth.dev/claim: Require}");
  EXPECT_EQ(rig.NodeOf("owner"), "");
  waiting_owners = 1;
  Pass(1min);
  EXPECT_EQ(rig.NodeOf("owner") + " " + rig.ClaimOf("owner"), "liqo-west train");
  EXPECT_EQ(peer.CountHeld(), 1);
  waiting_owners = 0;
  Pass(10s);
  EXPECT_EQ(peer.hold(), nullptr);
}

TEST_F(AtPeers, SlotsThatWereSpentAreNotHeldAgainWhenThePeerHasLostItsReservation) {
  Peer& peer = AddPeer("west", 4);
  AddPod("stranger", 8);
  Hold(3);
  Pass(3s);
  AddTraveller("owner");
  peer.rig.Delete(peer.hold()->meta.name);
  Pass(3s);
  EXPECT_EQ(peer.CountHeld(), 2);
  EXPECT_EQ(Says("train", "Ready"), "True Held");
}

TEST_F(AtPeers, APoolsSlotIsLeftOutWhileItsOwnersRunOutsideThePeersReservation) {
  Peer& peer = AddPeer("west", 4);
  AddPod("stranger", 8);
  Hold(2, "reuse: Pool");
  Pass(3s);
  AddTraveller("owner");
  peer.rig.Delete(peer.hold()->meta.name);
  slots_outside = 1;
  Pass(3s);
  EXPECT_EQ(Says("train", "Ready") + std::to_string(peer.CountHeld()), "True Held1");
  rig.Delete("owner");
  slots_outside = 0;
  Pass(3s);
  EXPECT_EQ(Says("train", "Ready") + std::to_string(peer.CountHeld()), "True Held2");
}

TEST_F(AtPeers, AYesEndsWhenThePeerHasLetTheRoomGoThoughItsOfferGoesOn) {
  Peer& peer = AddPeer("west", 1);
  Book("train", 8, 10h, 11h, Terms(2));
  Pass(3s);
  peer.renews_regardless = true;
  SetLink(peer, false);
  Pass(kLifeOfAnOffer - 1min, 1min);
  EXPECT_EQ(Says("train") + std::to_string(peer.CountHeld()), "True Booked1");
  Pass(2min, 1min);
  EXPECT_EQ(Says("train") + std::to_string(peer.CountHeld()), "False NoRoom0");
}

TEST_F(AtPeers, AnEditThatForbidsOffloadingKeepsWhatIsBooked) {
  AddPeer("west", 1);
  Book("train", 8, 1h, 2h, Terms(2));
  Pass(3s);
  Book("train", 8, 1h, 2h, "count: 2");
  Pass(3s);
  EXPECT_EQ(Says("train", api::kEditRefused) + ", " + Says("train"), "True AtAPeer, True Booked");
}

class LikeAJobAtPeers : public AtPeers {
 protected:
  void HoldLike(std::string_view labels, std::string_view spec = "") {
    rig.Set(MakeObject<api::Job>(
        "train", fmt::format("spec: {{template: {{metadata: {{labels: {{app: web, {}}}}}, spec: "
                             "{{schedulerName: berth, "
                             "containers: [{{name: a, resources: {{requests: {{{}}}}}}}], {}}}}}}}",
                             labels, Gpus(8), spec)));
    rig.Set(MakeObject<api::Reservation>(
        "train", fmt::format("spec: {{like: {{kind: Job, name: train}}, {}}}", Terms(2))));
    Pass(5s);
  }
};

TEST_F(LikeAJobAtPeers, AGangsSlotsAreAllAtOneSite) {
  AddPeer("west", 2);
  HoldLike(
      "pod-group.scheduling.sigs.k8s.io/name: g, pod-group.scheduling.sigs.k8s.io/min-available: "
      "'2'");
  EXPECT_EQ(Nodes() + " " + Says("train", "Ready"), "liqo-west liqo-west True Held");
}

TEST_F(LikeAJobAtPeers, NoPeerIsAskedThatMayHaveNodesWhichItsPodsAvoid) {
  AddPeer("west", 2);
  HoldLike("",
           "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
           "{nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: NotIn, values: "
           "[spot]}]}]}}}");
  EXPECT_EQ(Nodes(), "a");
  EXPECT_THAT(MessageOf("train", "Ready"), HasSubstr("that the workload's pods don't select"));
}

TEST_F(LikeAJobAtPeers, ItsSlotsComeHomeWhenItsPodsCanNoLongerLeave) {
  const Peer& peer = AddPeer("west", 2);
  HoldLike("");
  EXPECT_EQ(Nodes(), "a liqo-west");
  rig.Set(
      api::Service{{.ns = "shop", .name = "front"}, api::LabelSelector::Exactly({{"app", "web"}})});
  Pass(5s);
  EXPECT_EQ(Nodes(), "a");
  EXPECT_EQ(peer.hold(), nullptr);
}

TEST_F(AtPeers, AFirmOneGetsThePeersYesAndOpensOnTime) {
  const Peer& peer = AddPeer("west", 1);
  Book("train", 8, 1h, 2h, Terms(2));
  EXPECT_EQ(Says("train"), "Unknown AwaitingPeer");
  Pass(3s);
  EXPECT_EQ(Says("train"), "True Booked");
  EXPECT_EQ(peer.hold()->status.booking->terms.start, kMonday + 1h);

  Book("train", 8, 1h, 3h, Terms(2));
  EXPECT_EQ(Says("train", api::kEditRefused) + ", " + Says("train"), "True AtAPeer, True Booked");
  Pass(59min, 1min);
  Pass(57s);
  EXPECT_EQ(Says("train", "Ready"), "True Held");
  EXPECT_LT(peer.writes, 12) << "it is renewed only now and then";
}

TEST_F(AtPeers, AFirmOneGetsThePeersNoAndHoldsNothingAnywhere) {
  Peer& peer = AddPeer("west", 1);
  peer.rig.Set(MakeReservation(
      "theirs", Gpus(8), fmt::format("firm: true, atEnd: Evict, expiresAt: '{}'", At(90min))));
  Book("train", 8, 1h, 2h, Terms(2));
  Pass(5s);
  EXPECT_EQ(Says("train"), "False NoRoom");
  EXPECT_THAT(MessageOf("train"), HasSubstr("It could start there at " + At(90min)));
  EXPECT_EQ(Nodes(), "");
  Pass(50s);
  EXPECT_EQ(peer.hold(), nullptr);
  EXPECT_EQ(peer.writes, 1);
  peer.rig.Delete("theirs");
  Pass(70s);
  EXPECT_EQ(Says("train"), "True Booked");
}

TEST_F(AtPeers, ThePeersRoomComesFreeWhenTheConsumerDiesOrTheShareGoes) {
  Peer& peer = AddPeer("west", 1);
  Hold(2);
  Pass(3s);
  EXPECT_LE(share::EndOfPeerHold(*peer.hold(), {}).value(), rig.now);
  EXPECT_FALSE(share::EndOfPeerHold({.meta = {.ns = "lab", .labels = peer.hold()->meta.labels}},
                                    {&peer.share}));
  consumer_lives = false;
  Pass(kLifeOfAnOffer, 1min);
  EXPECT_EQ(peer.hold(), nullptr);
}

// Each step is a second. Meanwhile the Reservation is made, grows, is offered room at home, and
// goes.
class Partitioned : public AtPeers,
                    public ::testing::WithParamInterface<std::tuple<bool, int, int>> {
 protected:
  void Ask(int count) {
    asked_ = count;
    std::get<0>(GetParam()) ? Book("train", 8, 10h, 11h, Terms(count)) : Hold(count);
  }
  void CheckNothingIsHeldTwice() const {
    if (!rig.reservations.contains("train")) return;
    int64_t held = 0;
    for (const api::Reservation::Slot& it : rig.StatusOf("train").slots)
      held += it.node.size() == 1 ? 1 : 0;
    for (const std::string& it : BookedNodesOf("train")) held += it.size() == 1 ? 1 : 0;
    for (const Peer& peer : peers) held += peer.CountHeld();
    ASSERT_LE(held, asked_) << Nodes();
  }
  void PassChecking(Duration time, Duration pace) {
    for (const Time end = rig.now + time; rig.now < end && !HasFatalFailure();) {
      Pass(pace, pace);
      CheckNothingIsHeldTwice();
    }
  }

 private:
  int asked_ = 0;
};

TEST_P(Partitioned, NoSlotIsHeldTwiceOrLeaked) {
  const auto [is_firm, minutes, cut_at] = GetParam();
  Peer& cheap = AddPeer("cheap", 2, "1");
  AddPeer("dear", 4, "2");
  const std::string_view verdict = is_firm ? api::kBooked : "Ready";
  const std::map<int, std::function<void()>> deeds = {
      {1, [&] { Ask(is_firm ? 3 : 2); }},
      {4, [&, firm = is_firm] { Ask(firm ? 3 : 4); }},
      {9, [&] { AddNode("b"); }},
      {13, [&] {
         EXPECT_THAT(Says("train", verdict), HasSubstr("True"));
         rig.Delete("train");
       }}};
  for (int step = 0; step < 16 && !HasFatalFailure(); ++step) {
    if (deeds.contains(step)) deeds.at(step)();
    if (step == cut_at) {
      SetLink(cheap, false);
      AddNode("c");
      rig.Restart();
      PassChecking(std::chrono::minutes(minutes), 1min);
      if (cheap.has_ended) {
        EXPECT_EQ(cheap.hold(), nullptr);
      }
      SetLink(cheap, true);
      PassChecking(5s, 1s);
    }
    PassChecking(1s, 1s);
  }
  for (const Peer& peer : peers) EXPECT_EQ(peer.hold(), nullptr) << peer.node;
}

INSTANTIATE_TEST_SUITE_P(AtEachStep, Partitioned,
                         ::testing::Combine(::testing::Bool(), ::testing::Values(1, 25, 40),
                                            ::testing::Range(0, 16)));

}  // namespace
}  // namespace berth::virtual_kubelet

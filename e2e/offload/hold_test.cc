// Reservations whose slots are at the provider.

#include "api/time.h"
#include "e2e/offload/fixture.h"

namespace berth::e2e {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

class HoldsAtAPeer : public OffloadTest {
 protected:
  void TearDown() override {
    home({"delete", "reservations", "--all"});
    natives({"delete", "jobs,reservations", "--all", "--cascade=foreground"});
    OffloadTest::TearDown();
  }

  // Each slot is a whole node of the provider's.
  static std::string Reservation(std::string_view name, int count, std::string_view more = "") {
    return fmt::format(
        R"({{apiVersion: berth.dev/v1alpha1, kind: Reservation, metadata: {{name: {}}},
        spec: {{count: {}, resources: {{cpu: 4}}, placement: {{offload: Allow}},
                owners: [{{controller: {{kind: Job, name: train}}}}], {}}}}})",
        name, count, more);
  }
  std::string Tomorrow() const {
    return fmt::format("firm: true, atEnd: Evict, startAt: '{}', ttl: 1h", api::FormatTime(start));
  }
  std::string Command(lab::Arguments arguments) const {
    const lab::Output output = Berth(std::move(arguments));
    return output.out + output.err;
  }
  void HoldTwo() const {
    home.Apply(Reservation("train", 2));
    ASSERT_EVENTUALLY(home.Condition("rsv/train", "Ready"), StartsWith("True"));
    ASSERT_EQ(provider.Get("rsv", "{.items[*].status.held}"), "2");
  }

  const Admin natives = provider.In("default");
  const Time start = std::chrono::floor<std::chrono::hours>(Now() + 24h);
};

TEST_F(HoldsAtAPeer, KeepTheProvidersOwnPodsOutAndTakeTheirOwnersIn) {
  provider.Apply(
      "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: guest}, value: "
      "-10}");
  Peer({"--percentage=100", "--prices=cpu=3600", "--priority-class=guest"});
  ASSERT_NO_FATAL_FAILURE(HoldTwo());
  natives.Apply(Job("greedy", 4, "4"));
  ASSERT_EVENTUALLY(natives.Get("job/greedy", "{.status.ready}"), "2");
  EXPECT_THAT(Command({"explain", "rsv/train", "--namespace=" + id}),
              HasSubstr("The peer behind node " + node + " has 2"));
  EXPECT_THAT(Command({"capacity"}), ContainsRegex(node + "[^\n]*\n +cpu +[+.]+ +0 +8 "));
  EXPECT_EVENTUALLY(
      Command({"usage", "--by=reservation", "--namespace=" + id, "--output=json",
               "--journal=" + (home_site().cluster->files().path() / "journal.db").string()}),
      ContainsRegex(R"("cost": [1-9])"));

  home.Apply(Job("train", 2, "4"));
  EXPECT_EVENTUALLY(home.Get("job/train", "{.status.ready}"), "2");
  EXPECT_EQ(home.Get("rsv/train", "{.status.phase}"), "Claimed");
  EXPECT_THAT(provider.Get("pods", R"({.items[*].metadata.annotations.berth\.dev/claimed})"),
              ContainsRegex("^hold-.* hold-"));
  EXPECT_EQ(natives.Get("job/greedy", "{.status.ready}"), "2");
  EXPECT_EVENTUALLY(provider.Names("reservations"), "");
}

TEST_F(HoldsAtAPeer, APoolThatThePeerLostIsHeldAgainBesideItsOwnersButNotWithoutEnd) {
  Peer({"--resources=cpu=8,memory=8Gi"});
  home.Apply(Job("train", 1, "4")
                 .insert(0, Reservation("train", 2, "reuse: Pool"))
                 .append("\n  suspend: true"));
  ASSERT_EVENTUALLY(home.Condition("rsv/train", "Ready"), StartsWith("True"));
  home({"patch", "job/train", R"(--patch={"spec": {"suspend": false}})"});
  ASSERT_EVENTUALLY(home.Get("job/train", "{.status.ready}"), "1");

  KillBerth(home_site());
  provider({"delete", "reservations", "--all"});
  StartBerth(home_site());
  EXPECT_EVENTUALLY(provider.Get("rsv", "{.items[*]['spec.count', 'status.held']}"), "1 1");
  EXPECT_EVENTUALLY(home.Condition("rsv/train", "Ready"), StartsWith("True"));

  provider({"delete", "reservations", "--all", "--wait=false"});
  EXPECT_EVENTUALLY(home.Get("rsv/train", "{.status.peers[*].message}"),
                    HasSubstr("deleted the Reservation"));
}

TEST_F(HoldsAtAPeer, AFirmOneGetsThePeersYesOrNo) {
  Peer();

  EXPECT_THAT(Command({"reserve", "--namespace=" + id, "--name=train", "--resources=cpu=4",
                       "--offload", "--firm", "--for=1h", "--start=" + api::FormatTime(start)}),
              AllOf(HasSubstr("is booked"), HasSubstr(node)));
  EXPECT_EQ(provider.Get("rsv", "{.items[*].status.booking.startAt}"), api::FormatTime(start));
  EXPECT_THAT(Command({"calendar", "--namespace=" + id}), HasSubstr("train"));
  home({"delete", "rsv/train"});
  ASSERT_EVENTUALLY(provider.Names("reservations"), "");

  provider.Apply(
      "{apiVersion: berth.dev/v1alpha1, kind: ReservationPolicy, metadata: {name: brief}, spec: "
      "{maxLifetime: 10m}}");
  home.Apply(Reservation("train", 1, Tomorrow()));
  EXPECT_EVENTUALLY(
      home.Condition("rsv/train", "Booked"),
      AllOf(StartsWith("False"), HasSubstr("The peer behind node " + node + " says: ")));
  EXPECT_EVENTUALLY(provider.Names("reservations"), "");
  provider({"delete", "reservationpolicy/brief"});
}

TEST_F(HoldsAtAPeer, OutlastACutLinkAndEndWithTheConsumer) {
  Peer();
  ASSERT_NO_FATAL_FAILURE(HoldTwo());
  link().Cut();
  EXPECT_EVENTUALLY(home.Condition("rsv/train", "Ready"), HasSubstr("it is out of reach"));
  link().Mend();
  EXPECT_EVENTUALLY(home.Condition("rsv/train", "Ready"), StartsWith("True"));

  provider({"patch", "share/home-on-" + id, "--type=merge", R"(--patch={"spec": {"ttl": "6s"}})"});
  const auto held_until = [&] {
    return api::ParseTime(
               provider.Get("rsv", R"({.items[0].metadata.annotations.berth\.dev/held-until})"))
        .value_or(Time::max());
  };
  ASSERT_EVENTUALLY(held_until(), testing::Lt(Now() + 5min));
  KillBerth(home_site());
  EXPECT_EVENTUALLY(provider.Names("reservations"), "");
  StartBerth(home_site());
  EXPECT_EVENTUALLY(provider.Get("rsv", "{.items[*].status.held}"), "2");
}

TEST_F(HoldsAtAPeer, EndWithTheOfferAndNeedTheProvidersLeave) {
  Peer();
  ASSERT_NO_FATAL_FAILURE(HoldTwo());
  Peer({"--holds=false"});
  EXPECT_EVENTUALLY(home.Condition("rsv/train", "Ready"), HasSubstr("takes no holds"));
  EXPECT_EVENTUALLY(provider.Names("reservations"), "");

  Peer({"--holds=true"});
  home({"delete", "rsv/train"});
  ASSERT_NO_FATAL_FAILURE(HoldTwo());
  KillBerth(home_site());
  provider({"delete", "share/home-on-" + id});
  EXPECT_EVENTUALLY(provider.Names("reservations"), "");
  StartBerth(home_site());
  EXPECT_EVENTUALLY(home.Get("rsv/train", "{.status.held}"), "0");
}

}  // namespace
}  // namespace berth::e2e

// ReservationSchedules on a real API server.

#include "api/time.h"
#include "e2e/fixture/rival_fixture.h"

namespace berth::e2e {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class Schedules : public RivalTest {
 protected:
  Schedules() : RivalTest({.simulated_nodes = true, .processes = true}) {}

  // Its daily window opened an hour ago, and lasts for three.
  std::string Office(std::string_view reservation = "count: 1", std::string_view more = "") const {
    return fmt::format(R"(
apiVersion: berth.dev/v1alpha1
kind: ReservationSchedule
metadata: {{name: office}}
spec: {{schedule: '{} {} * * *', duration: 3h, {}
  template: {{spec: {{resources: {{cpu: 4}}, owners: [{{pod: web}}], {}}}}}}})",
                       opened_.substr(14, 2), opened_.substr(11, 2), more, reservation);
  }

  std::string Windows(const std::string& path) const {
    return Get("rsv", "{.items[*]" + path + "}");
  }

 private:
  std::string opened_ = api::FormatTime(Now() - std::chrono::hours(1));
};

TEST_F(Schedules, TheOpenWindowHoldsAndAFailoverMakesNoneTwice) {
  AddNode("a");
  Apply(Office());
  ASSERT_EVENTUALLY(Windows(".status.phase"), "Held Upcoming Upcoming");
  EXPECT_EVENTUALLY(Condition("rsvs/office", "Ready"), StartsWith("True Scheduled"));
  ASSERT_EVENTUALLY(ShieldPods(), "shield a\n");
  AddRival("cpu: 4");
  const std::string uids = Windows(".metadata.uid");

  KillBerth();
  ReviveBerth();
  Apply(Office("count: 2"));
  EXPECT_EVENTUALLY(Windows(".spec.count"), "1 2 2");
  EXPECT_EQ(Windows(".metadata.uid"), uids);
  EXPECT_EQ(NodeOf("rival"), "");

  Kubectl({"delete", "rsvs/office"});
  EXPECT_EVENTUALLY(NodeOf("rival"), "a");
  EXPECT_EVENTUALLY(Windows(".metadata.name"), "");
}

TEST_F(Schedules, AnEditThatAWindowCannotTakeReplacesItAndSuspendingDeletesIt) {
  Apply(Office());
  ASSERT_EVENTUALLY(Windows(".status.reuse"), "Once Once Once");
  Apply(Office("reuse: Pool"));
  EXPECT_EVENTUALLY(Windows(".status.reuse"), "Once Pool Pool");
  Apply(Office("reuse: Pool", "suspend: true,"));
  EXPECT_EVENTUALLY(Windows(".status.reuse"), "Once");

  ASSERT_EVENTUALLY(Get("rsvs/office", "{.status.lastStart}"), Windows(".spec.startAt"));
  Kubectl({"delete", "rsv", "--all"});
  Apply(Office());
  EXPECT_EVENTUALLY(Condition("rsvs/office", "Ready"), StartsWith("True"));
  EXPECT_EVENTUALLY(Windows(".status.phase"), "Upcoming Upcoming")
      << "the window that was ended stays so";
}

TEST_F(Schedules, AnothersReservationOfAWindowsNameIsLeftAloneAndReported) {
  Apply(Office("count: 1", "ahead: 0,"));
  ASSERT_EVENTUALLY(Windows(".status.phase"), "Pending");
  const std::string name = Windows(".metadata.name");
  Kubectl({"delete", "rsvs/office"});
  ASSERT_EVENTUALLY(Windows(".metadata.name"), "");

  Apply(Reservation(name, "count: 7, resources: {cpu: 1}, owners: [{pod: db}]"));
  Apply(Office());
  EXPECT_EVENTUALLY(Condition("rsvs/office", "Ready"),
                    HasSubstr("WindowRefused: Reservation " + name + ": the name is taken"));
  EXPECT_EVENTUALLY(Windows(".spec.count"), "7 1 1");
}

TEST_F(Schedules, AnUnknownZoneIsRefused) {
  EXPECT_THAT(RefusalToApply(Office("count: 1", "timeZone: Europe/Berlim,")),
              HasSubstr("spec.timeZone"));
}

}  // namespace
}  // namespace berth::e2e

// Reservations that are held or booked together.

#include "e2e/fixture/calendar_fixture.h"
#include "e2e/fixture/history.h"

namespace berth::e2e {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::StartsWith;

class ReservationGroups : public RivalTest {
 protected:
  static std::string Member(std::string_view name, int cpus,
                            std::string_view group = "group: {name: job, size: 2}") {
    return Reservation(
        name, fmt::format("resources: {{cpu: {}}}, owners: [{{pod: {}}}], {}", cpus, name, group));
  }
};

TEST_F(ReservationGroups, AGroupIsHeldWholeOrNotAtAll) {
  AddNode("n1", {.cpu = "2"});
  History holds = History::OfReservations(ns());
  Apply(Member("driver", 1));
  ASSERT_EVENTUALLY(Ready("driver"), StartsWith("False WaitingForGroup: group job has 1 of its 2"));
  Apply(Member("worker", 2));
  for (const char* name : {"driver", "worker"})
    ASSERT_EVENTUALLY(Ready(name),
                      StartsWith("False Unschedulable: group job needs all its slots"));
  Apply(Rival("early", "cpu: 2"));
  ASSERT_EVENTUALLY(NodeOf("early"), "n1");
  Kubectl({"delete", "pod", "early"});
  EXPECT_THAT(holds.Versions(), testing::Not(testing::IsEmpty()));
  for (const History::Version& it : holds.Versions())
    EXPECT_TRUE(it.object["status"]["slots"].Items().empty()) << it.object.Json();

  AddNode("n2", {.cpu = "1"});
  for (const char* name : {"driver", "worker"}) ASSERT_EVENTUALLY(Ready(name), StartsWith("True"));
  AddRival("cpu: 1");
  Apply(Pod("driver", {.requests = "cpu: 1"}) + Pod("worker", {.requests = "cpu: 2"}));
  EXPECT_EVENTUALLY(NodeOf("driver") + " " + NodeOf("worker"), "n2 n1");
  EXPECT_EQ(NodeOf("rival"), "");
}

TEST_F(ReservationGroups, NobodyJoinsLeavesOrResizesAGroup) {
  Apply(Member("driver", 1) + Member("loner", 1, ""));
  for (const std::string& edit : {Member("driver", 1, "group: {name: other, size: 2}"),
                                  Member("driver", 1, "group: {name: job, size: 3}"),
                                  Member("driver", 1, ""), Member("loner", 1)}) {
    EXPECT_THAT(RefusalToApply(edit), HasSubstr("group is immutable")) << edit;
  }
}

using FirmGroups = GpuCalendarTest;

TEST_F(FirmGroups, AGroupIsBookedWholeOrNotAtAll) {
  AddGpuNode("n1");
  const std::string group = "group: {name: job, size: 2}";
  Apply(Request("driver", 4, 1h, 2h, group));
  ASSERT_EVENTUALLY(Booked("driver"), StartsWith("False WaitingForGroup"));
  Apply(Request("worker", 8, 1h, 2h, group));
  for (const char* name : {"driver", "worker"})
    ASSERT_EVENTUALLY(Booked(name), testing::AllOf(StartsWith("False"), HasSubstr("group job"),
                                                   testing::Not(HasSubstr("WaitingForGroup"))));
  // The member that would fit alone keeps nobody out.
  Book("other", 8, 1h, 2h);
  Kubectl({"delete", "rsv/other"});

  AddGpuNode("n2");
  for (const char* name : {"driver", "worker"}) ASSERT_EVENTUALLY(Booked(name), StartsWith("True"));
  EXPECT_NE(Get("rsv/driver", "{.status.booking.nodes}"),
            Get("rsv/worker", "{.status.booking.nodes}"));
  AddGpuRival(8);
}

}  // namespace
}  // namespace berth::e2e

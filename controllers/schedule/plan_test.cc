#include "controllers/schedule/plan.h"

#include <map>
#include <ranges>

#include <gmock/gmock.h>

#include "api/codec/reservation.h"
#include "api/codec/reservation_schedule.h"
#include "api/codec/testing.h"
#include "api/time.h"

namespace berth::schedule {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Carries out each plan, as the controller and the API server would.
class Scheduled : public ::testing::Test {
 protected:
  void Edit(std::string_view spec, std::string_view reservation = "resources: {cpu: 1}") {
    const api::ReservationSchedule::Status status = schedule.status;
    schedule = codec::DecodeYaml<api::ReservationSchedule>(
        fmt::format("{{apiVersion: berth.dev/v1alpha1, kind: ReservationSchedule, metadata: "
                    "{{name: s, namespace: shop, uid: u}}, "
                    "spec: {{{}, template: {{metadata: {{labels: {{team: shop}}}}, spec: {{owners: "
                    "[{{pod: web}}], {}}}}}}}}}",
                    spec, reservation));
    schedule.status = status;
    Look();
  }

  void Look() {
    writes = 0;
    for (int round = 0; round < 2; ++round) {
      std::vector<const api::Reservation*> all;
      for (api::Reservation& it : made | std::views::values) {
        if (it.Expiry() <= now) it.status.phase = api::Reservation::Phase::kExpired;
        all.push_back(&it);
      }
      plan = PlanSchedule(schedule, all, now);
      schedule.status = plan.status;
      for (const api::ObjectMeta& it : plan.to_delete)
        writes += static_cast<int>(made.erase(it.name));
      for (const auto& it : plan.to_apply) {
        made[it.name] = codec::DecodeYaml<api::Reservation>(codec::EncodeWindow(schedule, it));
        EXPECT_THAT(made[it.name].errors, IsEmpty());
        ++writes;
      }
    }
    EXPECT_THAT(plan.to_apply, IsEmpty()) << "a second look finds nothing to do";
  }

  // It looks only when it has asked to.
  void RunUntil(std::string_view time) {
    const Time end = api::ParseTime(time).value();
    while (plan.next_look && *plan.next_look <= end) {
      ASSERT_GT(*plan.next_look, now);
      now = *plan.next_look;
      Look();
    }
    now = end;
  }

  std::vector<std::string> Names() const {
    const auto names = made | std::views::keys;
    return {names.begin(), names.end()};
  }
  const api::Condition& Ready() const { return schedule.status.conditions.at(0); }

  Time now = api::ParseTime("2027-01-04T12:00:00Z").value();  // A Monday.
  api::ReservationSchedule schedule;
  std::map<std::string, api::Reservation> made;
  SchedulePlan plan;
  int writes = 0;
};

TEST_F(Scheduled, ItKeepsTheOpenWindowTheNextTwoAndThreePastOnes) {
  Edit("schedule: 0 8 * * 1-5, timeZone: Europe/Berlin, duration: 10h");
  EXPECT_THAT(Names(), ElementsAre("s-20270104-0700", "s-20270105-0700", "s-20270106-0700"));
  const api::Reservation& open = made.begin()->second;
  EXPECT_EQ(api::FormatTime(*open.Expiry()), "2027-01-04T17:00:00Z");
  EXPECT_EQ(open.meta.controller->uid, "u");
  EXPECT_EQ(open.meta.labels.at("team"), "shop");
  EXPECT_EQ(Ready().message, "the next window starts at 2027-01-05T07:00:00Z");

  RunUntil("2027-01-09T12:00:00Z");
  EXPECT_THAT(Names(), ElementsAre("s-20270106-0700", "s-20270107-0700", "s-20270108-0700",
                                   "s-20270111-0700", "s-20270112-0700"));
}

TEST_F(Scheduled, AfterAWeekDownOrSuspendedItMakesNoPastWindow) {
  const std::string hourly = "schedule: 30 * * * *, duration: 1h, historyLimit: 0";
  Edit(hourly);
  now += 7 * 24h;
  Look();
  EXPECT_THAT(Names(), ElementsAre("s-20270111-1130", "s-20270111-1230", "s-20270111-1330"));

  Edit(hourly + ", suspend: true");
  EXPECT_THAT(Names(), ElementsAre("s-20270111-1130"));
  EXPECT_EQ(Ready().reason, "Suspended");
  RunUntil("2027-01-18T12:00:00Z");
  EXPECT_THAT(Names(), IsEmpty());
  Edit(hourly);
  EXPECT_THAT(Names(), ElementsAre("s-20270118-1130", "s-20270118-1230", "s-20270118-1330"));
}

TEST_F(Scheduled, AMovedWindowGetsANewNameAndNoneOpensInThePast) {
  Edit("schedule: 0 18 * * *, duration: 2h");
  Edit("schedule: 0 18 * * *, duration: 2h");
  EXPECT_EQ(writes, 0);
  Edit("schedule: 0 9 * * *, duration: 2h");
  EXPECT_THAT(Names(), ElementsAre("s-20270105-0900", "s-20270106-0900"));
}

TEST_F(Scheduled, AnEditLeavesTheOpenWindowAloneAndOpensNoneBesideIt) {
  Edit("schedule: 0 8 * * *, duration: 10h, ahead: 1");
  Edit("schedule: 0 8 * * *, duration: 10h, ahead: 1", "resources: {cpu: 2}");
  EXPECT_EQ(made.at("s-20270104-0800").spec.size["cpu"], 1000);
  EXPECT_EQ(made.at("s-20270105-0800").spec.size["cpu"], 2000);
  Edit("schedule: 0 9 * * *, duration: 10h, ahead: 1");
  EXPECT_THAT(Names(), ElementsAre("s-20270104-0800", "s-20270105-0900"));
}

TEST_F(Scheduled, WhatAUserDoesToOneWindowStaysExceptForDeletingOneToCome) {
  Edit("schedule: 0 8 * * *, duration: 10h");
  made.at("s-20270105-0800").spec.count = 7;
  made.erase("s-20270104-0800");
  made.erase("s-20270106-0800");
  Look();
  EXPECT_THAT(Names(), ElementsAre("s-20270105-0800", "s-20270106-0800"));
  EXPECT_EQ(made.at("s-20270105-0800").spec.count, 7);
}

TEST_F(Scheduled, AWindowIsMadeWhenItsLeadTimeBeginsHoweverFewAreAhead) {
  Edit("schedule: 0 18 * * *, duration: 1h, ahead: 0", "resources: {cpu: 1}, leadTime: 2h");
  RunUntil("2027-01-04T15:59:59Z");
  EXPECT_THAT(Names(), IsEmpty());
  RunUntil("2027-01-04T16:00:00Z");
  EXPECT_THAT(Names(), ElementsAre("s-20270104-1800"));

  Edit("schedule: 0 19 * * *, duration: 1h, ahead: 0");
  RunUntil("2027-01-04T19:00:00Z");
  EXPECT_THAT(Names(), ElementsAre("s-20270104-1900"));
  Edit("schedule: '* * * * *', duration: 1m", "resources: {cpu: 1}, leadTime: 30d");
  EXPECT_LE(made.size(), 102);
}

TEST_F(Scheduled, ADaysWindowEndsAtTheNextStartOnAShortDayAndLasts24HoursOnALongOne) {
  const std::string daily = "schedule: 0 0 * * *, timeZone: Europe/Berlin, duration: 24h";
  now = api::ParseTime("2027-03-28T12:00:00Z").value();
  Edit(daily);
  EXPECT_EQ(api::FormatTime(*made.at("s-20270327-2300").Expiry()), "2027-03-28T22:00:00Z");
  now = api::ParseTime("2027-10-31T12:00:00Z").value();
  Edit(daily);
  EXPECT_EQ(api::FormatTime(*made.at("s-20271030-2200").Expiry()), "2027-10-31T22:00:00Z");
}

TEST_F(Scheduled, ARestartInARepeatedHourAddsNothing) {
  now = api::ParseTime("2027-10-31T00:00:00Z").value();
  Edit("schedule: 30 2 * * *, timeZone: Europe/Berlin, duration: 10m, ahead: 1");
  RunUntil("2027-10-31T01:35:00Z");
  schedule.status = {};
  Look();
  EXPECT_THAT(Names(), ElementsAre("s-20271031-0030", "s-20271101-0130"));
}

TEST_F(Scheduled, ASpecWithAnErrorNamesItsFieldAndChangesNoWindow) {
  Edit("schedule: 0 18 * * *, duration: 2h");
  for (const auto& [spec, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"schedule: '0 8,9 * * 1', duration: 2h",
            "spec.duration: Invalid value: \"2h\": windows would overlap, as two of them start 1h "
            "apart"},
           {"schedule: 0 0 31 4 *, duration: 2h",
            "spec.schedule: Invalid value: \"0 0 31 4 *\": never fires"},
           {"schedule: 0 8 * * *, duration: 2h, timeZone: Berlin",
            "spec.timeZone: Invalid value: \"Berlin\""},
           {"schedule: 0 8 * * *, duration: 2h, timeZone: ''", "spec.timeZone: "},
           {"schedule: 0 8 * * *, duration: 0s", "spec.duration: "},
           {"schedule: 0 8 * * *, duration: -1h", "spec.duration: "},
           {"schedule: '', duration: 1h", "spec.schedule: Required"},
           {"duration: 1h", "spec.schedule: Required"},
           {"schedule: 0 8 * * *", "spec.duration: Required"}}) {
    Edit(spec);
    EXPECT_THAT(Ready().message, HasSubstr(complaint));
    EXPECT_EQ(writes, 0);
  }
  Edit("schedule: 0 8 * * *, duration: 1h", "resources: {cpu: 1}, ttl: 1h");
  EXPECT_THAT(Ready().message, HasSubstr("spec.template.spec.ttl"));
}

TEST_F(Scheduled, TheLongestNameStillGivesValidOnes) {
  Edit("schedule: 0 8 * * *, duration: 1h");
  schedule.meta.name = std::string(253, 'a');
  EXPECT_EQ(api::CheckDnsSubdomain(schedule.WindowAfter(now).name), std::nullopt);
}

}  // namespace
}  // namespace berth::schedule

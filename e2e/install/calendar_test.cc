// Room changes hands on a real kubelet, which signals containers, waits out their grace, and fails
// a pod that comes before its room is free.

#include "e2e/fixture/history.h"
#include "e2e/fixture/windows.h"
#include "e2e/install/fixture.h"

namespace berth::e2e {
namespace {

using namespace std::chrono_literals;
using testing::StartsWith;

constexpr int64_t kKilled = 137;

// What a container does when it is told to stop.
constexpr std::string_view kTidiesUp = "busybox sleep 2; exit 0";
constexpr std::string_view kCarriesOn = "true";

class OnTheCalendar : public InstallTest {
 protected:
  struct Work {
    int percent = 60;  // Of the node's CPU.
    std::string_view metadata;
    std::string_view on_term = kCarriesOn;
    std::string_view spec = "terminationGracePeriodSeconds: 1";
  };

  void TearDown() override {
    if (!IsSkipped() && !HasFatalFailure()) {
      EXPECT_EQ(Get("pod/rival", "{.spec.nodeName}"), "");
      EXPECT_EQ(Kubectl({"get", "events", "--field-selector=reason=OutOfcpu", "--output=name"}),
                "");
      Kubectl({"delete", "pod/rival"});
      Kubectl({"delete", "pods", "--all", "--grace-period=1"});
    }
    InstallTest::TearDown();
  }

  void Book(const std::string& name, Time start, Time end, std::string_view more = "") const {
    Apply(
        Booking(name, start, end,
                fmt::format("resources: {{cpu: {}}}, reuse: Pool, {}", ShareOfTheNode(60), more)));
    EXPECT_EVENTUALLY(Get("rsv/" + name, "{.status.booking.startAt} {.status.booking.expiresAt}"),
                      api::FormatTime(start) + " " + api::FormatTime(end));
    EXPECT_EVENTUALLY(Condition("rsv/" + name, "Booked"), StartsWith("True"));
  }

  void AddWorker(std::string_view name, const Work& work) const {
    Apply(fmt::format(R"(
apiVersion: v1
kind: Pod
metadata: {{name: {}, {}}}
spec: {{schedulerName: berth, restartPolicy: Never, {}, containers: [{{
  name: app, image: "localhost/busybox:lab", resources: {{requests: {{cpu: {}}}}},
  command: [/bin/busybox, sh, -c, "trap '{}' TERM; while true; do busybox sleep 0.2; done"]}}]}})",
                      name, work.metadata, work.spec, ShareOfTheNode(work.percent), work.on_term));
  }

  void AwaitRunning(const std::string& pod) const {
    EXPECT_EVENTUALLY(Get("pod/" + pod, "{.status.phase}"), "Running");
  }

  Time TimeAt(std::string_view object, std::string_view json_path) const {
    return api::ParseTime(Get(object, json_path)).value_or(Time::max());
  }

  void ExpectReadyBy(const std::string& name, Time start) const {
    EXPECT_THAT(Condition("rsv/" + name, "Ready"), StartsWith("True"));
    EXPECT_LE(
        TimeAt("rsv/" + name, R"({.status.conditions[?(@.type=="Ready")].lastTransitionTime})"),
        start);
  }

  // The last that was known of a deleted pod, by its own timestamps.
  struct Departure {
    Time told;
    Duration grace;
    Time stopped;
    int64_t exit_code = 0;
  };

  static Departure DepartureOf(History& pods, std::string_view name) {
    std::optional<Departure> departure;
    for (const auto& [pod, is_gone] : pods.Versions()) {
      const codec::Value meta = pod["metadata"];
      if (meta["name"].View() != name || !meta["deletionTimestamp"]) continue;
      // The kubelet's own deletion, at the end, has no grace.
      const Duration grace = std::chrono::seconds(meta["deletionGracePeriodSeconds"].Integer());
      if (!departure) departure = {meta["deletionTimestamp"].Time().value() - grace, grace};
      const codec::Value end =
          pod["status"]["containerStatuses"].Items().at(0)["state"]["terminated"];
      departure->stopped = end["finishedAt"].Time().value_or(Time::max());
      departure->exit_code = end["exitCode"].Integer(-1);
    }
    return departure.value();
  }

  // With the pod's whole grace, which it needed.
  static void ExpectKilledAfter(Duration grace, const Departure& pod) {
    EXPECT_EQ(pod.grace, grace);
    EXPECT_EQ(pod.exit_code, kKilled);
    EXPECT_GE(pod.stopped, pod.told + grace);
  }
};

TEST_F(OnTheCalendar, BackToBackWindowsChangeHandsOnTime) {
  constexpr std::string_view kRed = "labels: {team: red}";
  constexpr std::string_view kGrace = "terminationGracePeriodSeconds: 4";
  const Time start = WholeSecondsFromNow(0s);
  Book("red", start, start + 1h);
  Book("blue", start + 1h, start + 2h);
  AddWaitingRival(ShareOfTheNode(40));
  History pods = History::OfPods(ns());
  AddWorker("tidy", {.percent = 30, .metadata = kRed, .on_term = kTidiesUp, .spec = kGrace});
  AddWorker("stubborn", {.percent = 30, .metadata = kRed, .spec = kGrace});
  AddWorker("next", {.metadata = "labels: {team: blue}"});
  for (const char* pod : {"tidy", "stubborn"}) AwaitRunning(pod);

  // Only now, so that a slow start takes nothing from the time that is checked.
  const Time change = WholeSecondsFromNow(4s + 4s + 10s);
  Book("red", start, change);
  Book("blue", change, start + 2h);
  AwaitRunning("next");
  ASSERT_EVENTUALLY(pods.WhenBound("next").has_value(), true);

  ExpectReadyBy("blue", change);
  for (const char* pod : {"tidy", "stubborn"}) {
    SCOPED_TRACE(pod);
    ASSERT_TRUE(pods.WhenGone(pod));
    EXPECT_LT(pods.WhenGone(pod), pods.WhenBound("next"));
    EXPECT_GE(DepartureOf(pods, pod).told, change - 10s - 4s);
    EXPECT_LT(DepartureOf(pods, pod).stopped, change);
  }
  EXPECT_EQ(DepartureOf(pods, "tidy").exit_code, 0);
  ExpectKilledAfter(4s, DepartureOf(pods, "stubborn"));
}

TEST_F(OnTheCalendar, ABackfilledPodTakesOverFromTheShieldAndLeavesInTime) {
  const Time end = WholeSecondsFromNow(2h);
  Book("red", end - 1h, end);
  AddWaitingRival(ShareOfTheNode(40));
  AddWorker("owner", {.metadata = "labels: {team: red}"});
  AddWorker("short", {.spec = "terminationGracePeriodSeconds: 1, activeDeadlineSeconds: 8"});
  AwaitRunning("short");

  const Time start = TimeAt("pod/short", kEndsAtPath);
  ASSERT_LT(start, end - 1h);
  Book("red", start, end);
  AwaitRunning("owner");
  ExpectReadyBy("red", start);
  EXPECT_LT(TimeAt("pod/short", "{.status.containerStatuses[0].state.terminated.finishedAt}"),
            TimeAt("pod/owner", "{.status.startTime}"));
}

TEST_F(OnTheCalendar, ABorrowerGetsItsGraceAndThenTheOwnerRuns) {
  Book("red", WholeSecondsFromNow(0s), WholeSecondsFromNow(1h), "lend: {graceSeconds: 3}");
  AddWaitingRival(ShareOfTheNode(40));
  History pods = History::OfPods(ns());
  AddWorker("guest", {.metadata = "annotations: {berth.dev/borrow: 'true'}",
                      .spec = "terminationGracePeriodSeconds: 3"});
  AwaitRunning("guest");
  EXPECT_EQ(Get("pod/guest", kBorrowedPath), Get("rsv/red", "{.metadata.uid}"));

  AddWorker("owner", {.metadata = "labels: {team: red}"});
  AwaitRunning("owner");
  ASSERT_EVENTUALLY(pods.WhenBound("owner").has_value() && pods.WhenGone("guest"), true);
  const Departure guest = DepartureOf(pods, "guest");
  ExpectKilledAfter(3s, guest);
  EXPECT_GE(guest.told, TimeAt("pod/owner", "{.metadata.creationTimestamp}"));
  EXPECT_LE(guest.stopped, TimeAt("pod/owner", "{.status.startTime}"));
  EXPECT_THAT(Condition("rsv/red", "Ready"), StartsWith("True"));
}

}  // namespace
}  // namespace berth::e2e

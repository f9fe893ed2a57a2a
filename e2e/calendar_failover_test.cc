// Bookings are all in the API server, so a new leader keeps each promise and makes none twice.

#include <future>
#include <map>
#include <ranges>

#include "base/text.h"
#include "e2e/fixture/calendar_fixture.h"
#include "e2e/fixture/history.h"

namespace berth::e2e {
namespace {

using namespace std::chrono_literals;

// The stored bookings of one moment, judged without any of Berth's calendar.
class StoredBookings {
 public:
  void Note(const History::Version& version) {
    latest_.insert_or_assign(version.name(), version.object);
  }

  // Use rises only where a window starts, so those are the times to look at.
  int64_t MostGpusOnANode() const {
    const std::vector<Slot> slots = Slots();
    int64_t most = 0;
    for (const Slot& starting : slots) {
      int64_t gpus = 0;
      for (const Slot& it : slots) {
        if (it.node == starting.node && it.start <= starting.start && starting.start < it.end)
          gpus += it.gpus;
      }
      most = std::max(most, gpus);
    }
    return most;
  }

  // The bookings of those whose condition Booked has this status, by name.
  std::map<std::string, std::string> Told(std::string_view status) const {
    std::map<std::string, std::string> bookings;
    for (const auto& [name, object] : latest_) {
      const auto booked = ConditionOf(object, "Booked");
      if (booked && (*booked)["status"].View() == status)
        bookings[name] = object["status"]["booking"].Json();
    }
    return bookings;
  }

 private:
  struct Slot {
    std::string node;
    Time start;
    Time end;
    int64_t gpus = 0;
  };

  std::vector<Slot> Slots() const {
    std::vector<Slot> slots;
    for (const codec::Value object : latest_ | std::views::values) {
      const codec::Value booking = object["status"]["booking"];
      for (const std::string& node : booking["nodes"].Strings()) {
        slots.push_back({node, booking["startAt"].Time().value(),
                         booking["expiresAt"].Time().value(),
                         ParseInteger(booking["resources"]["nvidia.com/gpu"].View()).value()});
      }
    }
    return slots;
  }

  std::map<std::string, codec::Value> latest_;
};

class BookingsAcrossLeaders : public GpuCalendarTest {
 protected:
  BookingsAcrossLeaders() : GpuCalendarTest({.simulated_nodes = true, .processes = true}) {}

  // Of 2 to 8 GPUs on one or two nodes, for one to three hours within the same nine.
  std::string Requests(int first, int last) const {
    std::string all;
    for (int i = first; i <= last; ++i) {
      const Duration start = 1h + (i * 5 % 7) * 1h;
      all += Request(fmt::format("team-{}", i), 2 + 2 * (i % 4), start, start + 1h + (i % 3) * 1h,
                     fmt::format("count: {}", 1 + i % 5 / 3));
    }
    return all;
  }

  static StoredBookings Latest(History& history) {
    StoredBookings bookings;
    for (const History::Version& version : history.Versions()) bookings.Note(version);
    return bookings;
  }

  static size_t CountAnswers(History& history) {
    const StoredBookings bookings = Latest(history);
    return bookings.Told("True").size() + bookings.Told("False").size();
  }

  static void ExpectNoOverlapAndNoYesTakenBack(History& history) {
    StoredBookings bookings;
    std::map<std::string, std::string> promised;
    for (const History::Version& version : history.Versions()) {
      bookings.Note(version);
      ASSERT_LE(bookings.MostGpusOnANode(), 8) << "after " << version.object.Json();
      const std::map<std::string, std::string> told = bookings.Told("True");
      ASSERT_TRUE(std::ranges::includes(told, promised)) << "after " << version.object.Json();
      promised = told;
    }
  }

  // As the API server counts them, so also those that were refused or changed nothing.
  int64_t CountStatusWrites() const {
    const std::string metrics = Kubectl({"get", "--raw=/metrics"});
    int64_t writes = 0;
    for (const std::string_view line : Split(metrics, '\n')) {
      if (line.starts_with("apiserver_request_total{") &&
          line.find(R"(resource="reservations",scope="resource",subresource="status")") !=
              std::string::npos) {
        writes += ParseInteger(line.substr(line.rfind(' ') + 1)).value();
      }
    }
    return writes;
  }

  // Berth looks at Reservations before it looks at pods, and again when their node changes.
  void HaveBerthLookAgain(int round) const {
    const std::string name = fmt::format("passer-{}", round);
    Kubectl({"label", "nodes", "--all", "--overwrite", "round=" + name});
    Apply(Pod(name,
              {.spec = "tolerations: [{operator: Exists}], nodeSelector: {round: " + name + "}"}));
    EXPECT_EVENTUALLY(PhaseOf("pod/" + name), "Running");
  }
};

TEST_F(BookingsAcrossLeaders, FiftyRequestsAtOnceNeverOverbookThoughTheLeaderIsKilled) {
  for (const char* node : {"a", "b", "c", "d"}) AddGpuNode(node);
  Book("later", 1, 20h, 21h, "count: 4, placement: {spreadBy: kubernetes.io/hostname}");
  AddGpuRival(8);
  const auto standby =
      lab::Berth::Start(cluster(), {"--journal=" + (cluster().files() / "standby.db").string()});
  ASSERT_TRUE(standby) << standby.error().message;

  History history = History::OfReservations(ns());
  const auto send = [kubectl = cluster().kubectl().In(ns()), this](int first, int last) {
    return std::async(std::launch::async, kubectl, lab::Arguments{"create", "--filename=-"},
                      Requests(first, last));
  };
  std::vector<std::future<Result<std::string>>> senders;
  for (int first = 1; first <= 40; first += 10) senders.push_back(send(first, first + 9));
  ASSERT_EVENTUALLY(Latest(history).Told("True").empty(), false);
  KillBerth();
  RecordProperty("answers_before_the_kill", static_cast<int>(CountAnswers(history)));
  // So that some are left for the next leader, however quick the first was.
  senders.push_back(send(41, 50));
  for (auto& sender : senders) {
    const Result<std::string> sent = sender.get();
    ASSERT_TRUE(sent) << sent.error().message;
  }

  ASSERT_EVENTUALLY(CountAnswers(history), 50U);
  ExpectNoOverlapAndNoYesTakenBack(history);
  EXPECT_EQ(Latest(history).MostGpusOnANode(), 8);
  EXPECT_FALSE(Latest(history).Told("False").empty());
}

constexpr std::string_view kFullPlacement = R"(
count: 2, bandwidth: {egress: 50M, ingress: 1000000}, placement: {
  packBy: zone, nodeSelector: {pool: gpu},
  tolerations: [{key: gpu, operator: Exists, effect: NoSchedule}, {key: team, value: red},
                {key: spot, operator: Equal, value: "", effect: NoExecute, tolerationSeconds: 60}],
  nodeAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
      {matchExpressions: [{key: cores, operator: Gt, values: ["4"]},
                          {key: old, operator: DoesNotExist}],
       matchFields: [{key: metadata.name, operator: NotIn, values: [z]}]},
      {matchExpressions: [{key: zone, operator: In, values: [west, east]}]}]},
    preferredDuringSchedulingIgnoredDuringExecution: [
      {weight: 5, preference: {matchExpressions: [{key: ssd, operator: Exists}]}}]}})";

constexpr std::string_view kTrainerTemplate = R"(
---
apiVersion: v1
kind: PodTemplate
metadata: {name: trainer}
template:
  metadata: {labels: {team: like}, annotations: {kubernetes.io/egress-bandwidth: 10M}}
  spec:
    schedulerName: berth
    nodeSelector: {pool: gpu}
    tolerations: [{key: gpu, operator: Exists}]
    containers:
    - name: app
      image: app
      resources: {requests: {cpu: 0.25, memory: 1.5Gi}, limits: {nvidia.com/gpu: 4}})";

TEST_F(BookingsAcrossLeaders, ComeBackAsTheyWereWrittenSoNothingIsWrittenAtRest) {
  AddGpuNode("a", {.labels = {{"pool", "gpu"}, {"zone", "west"}, {"cores", "8"}}});
  Book("placed", 4, 1h, 2h, kFullPlacement);
  AddGpuRival(1);
  Apply(std::string(kTrainerTemplate) + Booking("like", WholeSecondsFromNow(3h),
                                                WholeSecondsFromNow(4h),
                                                "like: {kind: PodTemplate, name: trainer}"));
  ASSERT_EVENTUALLY(Booked("like"), testing::StartsWith("True"));
  HaveBerthLookAgain(0);
  const std::string statuses = Get("rsv", "{.items[*].status}");
  const int64_t writes = CountStatusWrites();
  ASSERT_GT(writes, 0);

  HaveBerthLookAgain(1);
  EXPECT_EQ(CountStatusWrites(), writes);

  RestartBerth();
  for (const int round : {2, 3}) HaveBerthLookAgain(round);
  EXPECT_EQ(CountStatusWrites(), writes);
  EXPECT_EQ(Get("rsv", "{.items[*].status}"), statuses);
  EXPECT_THAT(statuses, testing::Not(testing::HasSubstr("EditRefused")));
}

}  // namespace
}  // namespace berth::e2e

#include "testing/bench/calendar/answers.h"

#include <algorithm>
#include <ctime>
#include <map>
#include <ranges>
#include <vector>

#include <fmt/core.h>

#include "testing/bench/calendar/gpu_objects.h"
#include "testing/bench/calendar/model_cluster.h"
#include "testing/bench/objects.h"
#include "testing/simulation/dice.h"

namespace berth::scheduler::bench {
namespace {

using namespace std::chrono_literals;

constexpr const char* kPoolLabel = "pool";
constexpr int64_t kPools = 10;
constexpr int64_t kNamespaces = 100;
constexpr int64_t kResidentsPerNode = 10;
constexpr int64_t kPlainPods = 3'000;
constexpr int kPlainRounds = 10;

// The core never waits, so this is its time on a machine that has nothing else to do.
double CpuMilliseconds() { return 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double Percentile(std::vector<double> samples, size_t percent) {
  std::ranges::sort(samples);
  return samples[(samples.size() * percent - 1) / 100];
}

// One of the ordinary pods on each node has a deadline.
void Populate(ModelCluster& cluster, int64_t nodes) {
  for (int64_t i = 0; i < nodes; ++i) {
    api::Node node = GpuNode(i);
    node.meta.labels[kPoolLabel] = std::to_string(i % kPools);
    cluster.Create(std::move(node));
  }
  for (int64_t i = 0; i < nodes * kResidentsPerNode; ++i) {
    api::Pod pod = PendingPod("resident", i, 1'000, 2'048);
    pod.node_name = NodeName(i % nodes);
    if (i < nodes) pod.deadline = kFirstMidnight + 3h + (i % 48) * 1h;
    cluster.Create(std::move(pod));
  }
  cluster.RunFor(1s);
}

// Requests for the coming week. Early days and low pools are in demand, and so fill up.
class Requests {
 public:
  explicit Requests(uint64_t seed) : dice_(seed) {}

  api::Reservation Any() {
    const Duration start = Low(7 * 24) * 1h;
    api::Reservation request = From(start);
    if (dice_.Percent(67)) KeepToPool(request, Low(Low(kPools) + 1));
    return request;
  }

  api::Reservation ForTheBusiestPoolAndDay() {
    api::Reservation request = From(dice_.Between(12, 36) * 1h);
    KeepToPool(request, 0);
    return request;
  }

  // For more cores than the ordinary pods will ever leave.
  api::Reservation Hopeless() {
    api::Reservation request = Any();
    request.spec.size += api::Resources{{api::kCpu, 22'000}};
    return request;
  }

 private:
  int64_t Low(int64_t end) { return std::min({dice_.Below(end), dice_.Below(end)}); }

  static void KeepToPool(api::Reservation& request, int64_t pool) {
    request.spec.placement.node_selector[kPoolLabel] = std::to_string(pool);
  }

  api::Reservation From(Duration start) {
    const int64_t slots = dice_.Percent(2) ? 64 : dice_.OneOf({1, 1, 1, 2, 2, 4, 8, 16});
    const int64_t gpus = dice_.OneOf({1, 2, 4, 8, 8});
    api::Reservation request = GpuBooking(fmt::format("booking-{}", ++made_), slots, gpus,
                                          kFirstMidnight + 3h + start, dice_.Between(1, 24) * 1h);
    if (const int64_t team = made_ % kNamespaces) request.meta.ns = fmt::format("team-{}", team);
    return request;
  }

  simulation::Dice dice_;
  int64_t made_ = 0;
};

// Times a request from its arrival to the status that says yes or no.
class Asker : public ModelCluster::Watcher {
 public:
  struct Answer {
    bool is_yes = false;
    bool has_earliest_start = false;
    double milliseconds = 0;
  };

  explicit Asker(ModelCluster& cluster) : cluster_(cluster) { cluster.Watch(*this); }

  Answer Ask(api::Reservation request) {
    asked_ = request.meta.name;
    answer_.reset();
    began_ = CpuMilliseconds();
    cluster_.Create(std::move(request));
    cluster_.RunFor({});
    Check(answer_.has_value(), "an answer waits for no timer and no kubelet");
    return *answer_;
  }

  void Withdraw() { cluster_.DeleteReservation(asked_); }

  void OnStatus(const api::Reservation& it, Time /*now*/) override {
    const api::Condition* booked = api::FindCondition(it.status.conditions, api::kBooked);
    if (answer_ || it.meta.name != asked_ || booked == nullptr || booked->status == "Unknown")
      return;
    answer_ = {booked->IsTrue(), it.status.earliest_start.has_value(), CpuMilliseconds() - began_};
  }

 private:
  ModelCluster& cluster_;
  std::string asked_;
  double began_ = 0;
  std::optional<Answer> answer_;
};

void Fill(ModelCluster& cluster, Asker& asker, Requests& requests, int64_t bookings) {
  int64_t slots = 0;
  int64_t refused = 0;
  for (int64_t booked = 0; booked < bookings; cluster.RunFor(100ms)) {
    const api::Reservation request = requests.Any();
    if (asker.Ask(request).is_yes) {
      ++booked;
      slots += request.spec.count;
    } else {
      asker.Withdraw();
      Check(++refused < 10 * bookings, "the nodes have room for that many bookings");
    }
  }
  cluster.RunFor(1min);
  fmt::print("{} bookings have {} slots and {} shields; {} more were refused and withdrawn\n\n",
             bookings, slots, cluster.CountShieldPods(), refused);
}

// Each request is withdrawn, so that all meet the same calendar.
void PrintAnswers(ModelCluster& cluster, Asker& asker, Requests& requests, int64_t questions) {
  std::map<std::string_view, std::vector<double>> by_kind;
  for (int64_t i = 0; i < questions; ++i) {
    const Asker::Answer answer = asker.Ask(i % 10 < 4   ? requests.Any()
                                           : i % 10 < 9 ? requests.ForTheBusiestPoolAndDay()
                                                        : requests.Hopeless());
    const char* no = answer.has_earliest_start ? "No, with an earliestStart" : "No, and none found";
    by_kind[answer.is_yes ? "Yes" : no].push_back(answer.milliseconds);
    asker.Withdraw();
    cluster.RunFor(3s);
  }
  fmt::print(
      "| Answer | Requests | Median | 99th percentile | Slowest |\n|---|---:|---:|---:|---:|\n");
  for (const auto& [kind, times] : by_kind | std::views::reverse) {
    fmt::print("| {} | {} | {:.1f} ms | {:.1f} ms | {:.1f} ms |\n", kind, times.size(),
               Percentile(times, 50), Percentile(times, 99), Percentile(times, 100));
  }
}

std::vector<api::Pod> PlainPods(const api::StringMap& node_selector) {
  std::vector<api::Pod> pods;
  for (int64_t i = 0; i < kPlainPods; ++i) {
    pods.push_back(PendingPod("web", i));
    pods.back().spec.Edit().placement.node_selector = node_selector;
  }
  return pods;
}

// They arrive at 1,000 a second, and are removed afterwards.
double MicrosecondsForEach(ModelCluster& cluster, const std::vector<api::Pod>& pods) {
  const double began = CpuMilliseconds();
  for (const api::Pod& pod : pods) {
    cluster.Create(pod);
    cluster.RunFor(1ms);
  }
  cluster.RunFor(2s);
  const double taken = CpuMilliseconds() - began;
  for (const api::Pod& pod : pods) {
    Check(cluster.FindPod(pod.meta.name)->started.has_value(), "every plain pod runs");
    cluster.RemovePod(pod.meta.name);
  }
  cluster.RunFor({});
  return 1000 * taken / kPlainPods;
}

// Pods prefer the nodes that have no bookings, unless they are kept to a pool that has none such.
void PrintPlainPods(ModelCluster& booked, int64_t nodes) {
  ModelCluster unbooked(kFirstMidnight);
  Populate(unbooked, nodes);
  const auto row = [&](std::string_view title, const api::StringMap& node_selector) {
    const std::vector<api::Pod> pods = PlainPods(node_selector);
    double with = 0;
    double without = 0;
    for (int round = 0; round < kPlainRounds; ++round) {
      without += MicrosecondsForEach(unbooked, pods) / kPlainRounds;
      with += MicrosecondsForEach(booked, pods) / kPlainRounds;
    }
    fmt::print("| {} | {:.0f} µs | {:.0f} µs | {:.0f}% |\n", title, without, with,
               100 * without / with);
  };
  fmt::print("\n| A plain pod | Without bookings | With them | Rate |\n|---|---:|---:|---:|\n");
  row("For any node", {});
  row("For the busiest pool", {{kPoolLabel, "0"}});
}

}  // namespace

void TimeAnswers(const FullCalendar& size) {
  ModelCluster cluster(kFirstMidnight);
  Populate(cluster, size.nodes);
  Asker asker(cluster);
  Requests requests(size.seed);
  Fill(cluster, asker, requests, size.bookings);
  PrintAnswers(cluster, asker, requests, size.questions);
  PrintPlainPods(cluster, size.nodes);
}

}  // namespace berth::scheduler::bench

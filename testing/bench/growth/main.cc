// What ten times as much costs the core, in cases that need a cluster's comings and goings.

#include <algorithm>
#include <array>
#include <ctime>

#include <fmt/core.h>

#include "base/check.h"
#include "testing/bench/calendar/model_cluster.h"
#include "testing/bench/objects.h"

namespace berth::scheduler::bench {
namespace {

using namespace std::chrono_literals;

constexpr int64_t kNodes = 200;

// Only what comes after `prepare` is measured.
struct Case {
  std::string_view name;
  int64_t size = 0;
  void (*prepare)(ModelCluster&, int64_t size) = nullptr;
  void (*play)(ModelCluster&) = nullptr;
};

struct Cost : ModelCluster::Watcher {
  void OnStatus(const api::Reservation& /*reservation*/, Time /*now*/) override { ++writes; }

  double cpu_ms = 0;
  int64_t writes = 0;
};

void AddResident(ModelCluster& cluster, api::Pod pod, int64_t node) {
  pod.node_name = NodeName(node % kNodes);
  cluster.Create(std::move(pod));
}

void AddHoldsAndStockPods(ModelCluster& cluster, int64_t size) {
  for (int64_t i = 0; i < size; ++i) {
    cluster.Create(UnrelatedReservation(i, 1));
    api::Pod pod = PendingPod("stock", i);
    pod.spec.Edit().scheduler_name = api::kStockScheduler;
    AddResident(cluster, std::move(pod), i);
  }
}

void AddHoldsThatFitNowhere(ModelCluster& cluster, int64_t size) {
  for (int64_t i = 0; i < size; ++i) {
    api::Reservation it = UnrelatedReservation(i, 1);
    it.spec.size.Set(api::kCpu, 2 * kNodeMillicores);
    cluster.Create(std::move(it));
  }
}

// Each has a whole node to gather, and a pod there to wait for.
void AddHoldsThatGather(ModelCluster& cluster, int64_t size) {
  for (int64_t i = 0; i < size; ++i) {
    AddResident(cluster, PendingPod("resident", i), i);
    api::Reservation it = UnrelatedReservation(i, 1);
    it.spec.size.Set(api::kCpu, kNodeMillicores);
    it.spec.placement.node_name = NodeName(i);
    it.spec.lead_time = 1h;
    cluster.Create(std::move(it));
  }
}

void AddBacklogThatEvictionCannotHelp(ModelCluster& cluster, int64_t size) {
  for (int64_t i = 0; i < kNodes; ++i) {
    api::Pod lesser = PendingPod("lesser", i);
    lesser.spec.Edit().priority = -1;
    AddResident(cluster, std::move(lesser), i);
    AddResident(cluster, PendingPod("equal", i, kNodeMillicores / 2), i);
  }
  for (int64_t i = 0; i < size; ++i) cluster.Create(PendingPod("large", i, kNodeMillicores));
}

void SmallPodsComeAndGo(ModelCluster& cluster) {
  for (int64_t i = 0; i < 40; ++i) {
    const api::Pod pod = PendingPod("small", i);
    cluster.Create(pod);
    cluster.RunFor(250ms);
    Check(!cluster.FindPod(pod.meta.name)->node_name.empty(), "a small pod is bound");
    cluster.RemovePod(pod.meta.name);
  }
}

void FiveNodesJoin(ModelCluster& cluster) {
  for (int64_t i = 0; i < 5; ++i) {
    cluster.Create(NumberedNode(kNodes + i));
    cluster.RunFor(1s);
  }
}

constexpr std::array<Case, 4> kCases = {{
    {"Reservations, and as many stock pods", 250, AddHoldsAndStockPods, SmallPodsComeAndGo},
    {"Pending Reservations, as nodes join", 30, AddHoldsThatFitNowhere, FiveNodesJoin},
    {"Gathering Reservations", 15, AddHoldsThatGather, SmallPodsComeAndGo},
    {"A backlog that eviction can't help", 300, AddBacklogThatEvictionCannotHelp,
     SmallPodsComeAndGo},
}};

Cost CostOf(const Case& it, int64_t size) {
  ModelCluster cluster(Time{24h});
  for (int64_t i = 0; i < kNodes; ++i) cluster.Create(NumberedNode(i));
  it.prepare(cluster, size);
  cluster.RunFor(10s);

  Cost cost;
  cluster.Watch(cost);
  const std::clock_t started = std::clock();
  it.play(cluster);
  cost.cpu_ms = 1000 * static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC;
  return cost;
}

Cost MedianCostOf(const Case& it, int64_t size) {
  std::array runs = {CostOf(it, size), CostOf(it, size), CostOf(it, size)};
  std::ranges::sort(runs, {}, &Cost::cpu_ms);
  return runs[1];
}

void PrintGrowth() {
  fmt::print("| Case | Size | CPU | At ten times the size | Ratio | Status writes |\n");
  fmt::print("|---|---:|---:|---:|---:|---:|\n");
  for (const Case& it : kCases) {
    const Cost small = MedianCostOf(it, it.size);
    const Cost large = MedianCostOf(it, 10 * it.size);
    fmt::print("| {} | {} | {:.1f} ms | {:.1f} ms | {:.1f} | {} and {} |\n", it.name, it.size,
               small.cpu_ms, large.cpu_ms, large.cpu_ms / small.cpu_ms, small.writes, large.writes);
  }
}

}  // namespace
}  // namespace berth::scheduler::bench

int main() { berth::scheduler::bench::PrintGrowth(); }

// The scheduler's core alone. An iteration takes one pod from pending to bound.

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <malloc.h>

#include "api/gang.h"
#include "base/check.h"
#include "testing/bench/objects.h"
#include "testing/bench/testbed.h"

namespace berth::scheduler::bench {
namespace {

constexpr int64_t kNodeCount = 5'000;
constexpr int64_t kPodCount = 3'000;

void AddNodes(Testbed& testbed, int64_t count = kNodeCount) {
  for (int64_t i = 0; i < count; ++i) testbed.Add(NumberedNode(i));
}

void AddResidents(Testbed& testbed, int64_t nodes, int64_t per_node, int64_t millicores) {
  for (int64_t i = 0; i < nodes * per_node; ++i) {
    api::Pod pod = PendingPod("resident", i, millicores);
    pod.node_name = NodeName(i % nodes);
    testbed.Add(std::move(pod));
  }
}

// Times the pods that `make(number)` gives, up to the last Binding.
void TimePods(benchmark::State& state, Testbed& testbed, auto make) {
  testbed.Settle();
  std::vector<api::Pod> pods;
  pods.reserve(state.max_iterations);
  for (int64_t i = 0; i < state.max_iterations; ++i) pods.push_back(make(i));
  while (state.KeepRunningBatch(state.max_iterations)) {
    for (api::Pod& pod : pods) testbed.Schedule(std::move(pod));
    testbed.Reap();
  }
  Check(testbed.bound() == state.max_iterations, "every pod is bound");
}

void TimeOnEmptyNodes(benchmark::State& state, auto make) {
  Testbed testbed;
  AddNodes(testbed);
  TimePods(state, testbed, make);
}

api::Pod PlainPod(int64_t number) { return PendingPod("web", number); }

void Plain(benchmark::State& state) { TimeOnEmptyNodes(state, PlainPod); }

void DifferentRequests(benchmark::State& state) {
  TimeOnEmptyNodes(state, [](int64_t i) { return PendingPod("web", i, 100 + i, 128 + 3 * i); });
}

// With the default spreading, since it has a ReplicaSet.
api::Pod ReplicaOf(const std::string& app, int64_t number, int64_t mebibytes = 128) {
  api::Pod pod = PendingPod(app, number, 100, mebibytes);
  pod.meta.controller = {.kind = "ReplicaSet", .name = app, .uid = NamespacedMeta(app).uid};
  return pod;
}

void Deployments(benchmark::State& state) {
  constexpr int64_t kReplicas = 100;
  const auto app_of = [](int64_t pod) { return fmt::format("app{}", pod / kReplicas); };
  Testbed testbed;
  AddNodes(testbed);
  for (int64_t i = 0; i < kPodCount; i += kReplicas) testbed.Add(ReplicaSetOf(app_of(i)));
  TimePods(state, testbed, [&](int64_t i) { return ReplicaOf(app_of(i), i); });
}

// Each pod is the first of its selector, beside 100,000 that are bound.
void NewSelectors(benchmark::State& state) {
  const auto app_of = [](int64_t pod) { return fmt::format("app{}", pod); };
  Testbed testbed;
  AddNodes(testbed);
  AddResidents(testbed, kNodeCount, 20, 100);
  for (int64_t i = 0; i < state.max_iterations; ++i) testbed.Add(ReplicaSetOf(app_of(i)));
  TimePods(state, testbed, [&](int64_t i) { return ReplicaOf(app_of(i), i); });
}

// A node joins and another leaves before each replica.
void NodeChurn(benchmark::State& state) {
  Testbed testbed;
  AddNodes(testbed);
  testbed.Add(ReplicaSetOf("web"));
  int64_t number = 0;
  while (state.KeepRunning()) {
    testbed.Add(NumberedNode(kNodeCount + number));
    testbed.Remove(NumberedNode(number));
    testbed.Schedule(ReplicaOf("web", number++));
  }
  Check(testbed.bound() == state.max_iterations, "every pod is bound");
}

void ZoneSpread(benchmark::State& state) {
  TimeOnEmptyNodes(state, [](int64_t i) {
    api::Pod pod = PlainPod(i);
    pod.spec.Edit().spread = {
        {.topology_key = kZoneLabel, .required = true, .selector = SelectorOf("web")}};
    return pod;
  });
}

void AntiAffinity(benchmark::State& state) {
  TimeOnEmptyNodes(state, [](int64_t i) {
    api::Pod pod = PlainPod(i);
    pod.spec.Edit().affinity = {{.anti = true,
                                 .topology_key = kHostLabel,
                                 .selector = SelectorOf("web"),
                                 .namespaces = {pod.meta.ns}}};
    return pod;
  });
}

// Each node lists 50 of 100 images, and each pod runs one of those.
void Images(benchmark::State& state) {
  const auto image = [](int64_t number) { return fmt::format("image:{}", number % 100); };
  Testbed testbed;
  for (int64_t i = 0; i < kNodeCount; ++i) {
    api::Node node = NumberedNode(i);
    for (int64_t j = i; j < i + 50; ++j)
      node.images.push_back({api::NodeImageId(image(j)), 300 << 20});
    std::ranges::sort(node.images);
    testbed.Add(std::move(node));
  }
  TimePods(state, testbed, [&](int64_t i) {
    api::Pod pod = PlainPod(i);
    pod.spec.Edit().images = {api::PodImageId(image(i))};
    return pod;
  });
}

// Four pods fill each node. No victim leaves until every pod has chosen one.
void Preemption(benchmark::State& state) {
  Testbed testbed;
  AddNodes(testbed);
  AddResidents(testbed, kNodeCount, 4, kNodeMillicores / 4);
  TimePods(state, testbed, [](int64_t i) {
    api::Pod pod = PendingPod("urgent", i, kNodeMillicores / 4);
    pod.spec.Edit().priority = 1000;
    return pod;
  });
}

void BesideSlots(benchmark::State& state) {
  constexpr int64_t kSlots = 10'000;
  const int64_t reservations = state.range(0);
  Testbed testbed;
  AddNodes(testbed);
  for (int64_t i = 0; i < reservations; ++i) {
    testbed.Add(UnrelatedReservation(i, kSlots / reservations));
  }
  TimePods(state, testbed, PlainPod);
  Check(testbed.CountSlots() == kSlots, "every slot is held");
}

api::Pod GangMember(const std::string& gang, int64_t size, int64_t number, int64_t millicores) {
  api::Pod pod = PendingPod(gang, number, millicores);
  pod.meta.labels[std::string(api::kGangNameKey)] = gang;
  pod.meta.labels[std::string(api::kGangSizeKey)] = std::to_string(size);
  return pod;
}

void OneGang(benchmark::State& state) {
  TimeOnEmptyNodes(state,
                   [&](int64_t i) { return GangMember("web", state.max_iterations, i, 100); });
}

// Of a third of the gangs no pod fits, and of a third all but one. The rest would fit if a pod on
// their node ended, and gather room there.
void GangsWaiting(benchmark::State& state) {
  constexpr int64_t kGangs = 100;
  constexpr int64_t kSize = 8;
  Testbed testbed;
  AddNodes(testbed);
  AddResidents(testbed, kGangs, 1, kNodeMillicores / 4);
  for (int64_t gang = 0; gang < kGangs; ++gang) {
    for (int64_t i = 0; i < kSize; ++i) {
      const bool fits_nowhere = gang % 3 == 0 || (gang % 3 == 1 && i == kSize - 1);
      api::Pod pod = GangMember(fmt::format("gang{}", gang), kSize, i,
                                fits_nowhere ? 2 * kNodeMillicores : kNodeMillicores / kSize);
      if (gang % 3 == 2) pod.spec.Edit().placement.node_selector = {{kHostLabel, NodeName(gang)}};
      pod.not_scheduled = std::make_shared<api::Condition>(
          api::Condition{"PodScheduled", "False", "Unschedulable"});  // No report is stored here.
      testbed.Add(std::move(pod));
    }
  }
  testbed.Settle();
  testbed.Wait(std::chrono::seconds(CoschedulingArgs().hold_after_seconds));
  Check(testbed.CountSlots() == kGangs / 3 * kSize, "a third of the gangs gather");
  TimePods(state, testbed, PlainPod);
}

double HeapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

// With 20 bound pods on each node, in workloads of so many replicas. The heap includes the objects,
// which the engine keeps alive.
void Scale(benchmark::State& state) {
  const int64_t nodes = state.range(0);
  const double heap_before = HeapBytes();
  Testbed testbed;
  AddNodes(testbed, nodes);
  for (int64_t i = 0; i < nodes * 20; ++i) {
    const int64_t app = i / state.range(1);
    api::Pod pod = ReplicaOf(fmt::format("app{}", app), i, 128 + app % 1000);
    pod.node_name = NodeName(i % nodes);
    testbed.Add(std::move(pod));
  }
  TimePods(state, testbed, PlainPod);
  state.counters["heap_MiB"] = (HeapBytes() - heap_before) / (1 << 20);
}

// The cluster fills as pods come, so their number is part of the workload.
template <int64_t kPods = kPodCount>
void PerPod(benchmark::internal::Benchmark* workload) {
  workload->Iterations(kPods)->Unit(benchmark::kMicrosecond);
}

BENCHMARK(Plain)->Apply(PerPod);
BENCHMARK(DifferentRequests)->Apply(PerPod);
BENCHMARK(Deployments)->Apply(PerPod);
BENCHMARK(NewSelectors)->Apply(PerPod<1'000>);
BENCHMARK(NodeChurn)->Apply(PerPod<1'000>);
BENCHMARK(ZoneSpread)->Apply(PerPod);
BENCHMARK(AntiAffinity)->Apply(PerPod);
BENCHMARK(Images)->Apply(PerPod);
BENCHMARK(Preemption)->Apply(PerPod<500>);
BENCHMARK(BesideSlots)->Apply(PerPod)->ArgName("reservations")->Arg(10)->Arg(1'000)->Arg(10'000);
BENCHMARK(OneGang)->Apply(PerPod<1'000>);
BENCHMARK(Plain)->Name("NoGang")->Apply(PerPod<1'000>);
BENCHMARK(GangsWaiting)->Apply(PerPod);
BENCHMARK(Scale)
    ->Apply(PerPod)
    ->ArgNames({"nodes", "replicas"})
    ->Args({5'000, 100})
    ->Args({50'000, 100})
    ->Args({50'000, 1});

}  // namespace
}  // namespace berth::scheduler::bench

BENCHMARK_MAIN();

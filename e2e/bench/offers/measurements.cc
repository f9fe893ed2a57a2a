#include "e2e/bench/offers/measurements.h"

#include <algorithm>
#include <thread>

#include "api/workload.h"
#include "e2e/bench/offers/manifests.h"
#include "e2e/lab/wait.h"

namespace berth::bench::offers {
namespace {

// For the statuses and Events that follow the last node's turning Ready.
constexpr Duration kSettlingTime = std::chrono::seconds(5);
constexpr std::string_view kPodNamespace = "offloaded";
constexpr int kUsualPods = 110;

Result<> ConnectPeers(Testbed& testbed, int count, int pods_each) {
  return testbed.AddPeers(count)
      .and_then([&](const auto& peers) { return testbed.CreateOffers(peers, pods_each); })
      .and_then([&] { return testbed.consumer().AwaitReadyVirtualNodes(count); });
}

// The writes are those since the last reading.
struct Reading {
  Time taken;
  double cpu_seconds = 0;
  lab::AuditLog::Writes consumer_writes;
  lab::AuditLog::Writes provider_writes;
};

Result<Reading> TakeReading(Testbed& testbed) {
  const auto consumer_writes = testbed.consumer().audit_log().TakeWrites();
  if (!consumer_writes) return Fail(consumer_writes.error());
  const auto provider_writes = testbed.provider().audit_log().TakeWrites();
  if (!provider_writes) return Fail(provider_writes.error());
  return testbed.UsageOfBerth().map([&](const Usage& usage) {
    return Reading{Now(), usage.cpu_seconds, *consumer_writes, *provider_writes};
  });
}

Result<> CreateOffloadedPods(Cluster& consumer, int count) {
  Result<> created =
      consumer.Create(api::Namespace::kKind, {OffloadingNamespaceManifest(kPodNamespace)});
  if (!created) return created;
  const lab::Kubectl kubectl = consumer.site().cluster->kubectl().In(kPodNamespace);
  if (!lab::WaitUntil([&] { return kubectl({"get", "serviceaccount/default"}).has_value(); })) {
    return Fail("namespace {} got no ServiceAccount", kPodNamespace);
  }
  std::vector<std::string> pods;
  pods.reserve(count);
  for (int i = 0; i < count; ++i) pods.push_back(PodManifest(i));
  return consumer.Create({api::Pod::kKind, kPodNamespace}, pods);
}

}  // namespace

Result<TimeToReady> MeasureTimeToReady(Testbed& testbed, int offers) {
  const auto peers = testbed.AddPeers(offers);
  if (!peers) return Fail(peers.error());

  std::vector<double> seconds;
  for (int i = 0; i < offers; ++i) {
    const Time sent = Now();
    Result<> ready = testbed.CreateOffers({peers->at(i)}, kUsualPods);
    if (ready) ready = testbed.consumer().AwaitReadyVirtualNodes(i + 1);
    if (!ready) return Fail(ready.error());
    seconds.push_back(Seconds(Now() - sent));
  }
  std::ranges::sort(seconds);
  return TimeToReady{.median_seconds = seconds[offers / 2], .slowest_seconds = seconds.back()};
}

Result<IdleCost> MeasureIdleCost(Testbed& testbed, int peers, Duration window) {
  const Result<> connected = ConnectPeers(testbed, peers, kUsualPods);
  if (!connected) return Fail(connected.error());
  std::this_thread::sleep_for(kSettlingTime);

  const Result<Reading> before = TakeReading(testbed);
  if (!before) return Fail(before.error());
  std::this_thread::sleep_for(window);
  return TakeReading(testbed).map([&](const Reading& after) {
    const double cpu_seconds = after.cpu_seconds - before->cpu_seconds;
    return IdleCost{.share_of_core = cpu_seconds / Seconds(after.taken - before->taken),
                    .consumer_writes = after.consumer_writes,
                    .provider_writes = after.provider_writes};
  });
}

Result<double> MeasureOffloadingMemory(Testbed& testbed, int pods) {
  Result<> running = ConnectPeers(testbed, 1, pods);
  if (running) running = CreateOffloadedPods(testbed.consumer(), pods);
  if (running) running = testbed.consumer().AwaitRunningPods(pods);
  if (running) running = testbed.provider().AwaitRunningPods(pods);
  if (!running) return Fail(running.error());
  return testbed.UsageOfBerth().map([](const Usage& usage) { return usage.peak_resident_mib; });
}

}  // namespace berth::bench::offers

#include "e2e/bench/idle.h"

#include <thread>

#include <nlohmann/json.hpp>

#include "api/reservation.h"
#include "e2e/bench/manifests.h"
#include "e2e/bench/metrics.h"
#include "e2e/bench/stopwatch.h"
#include "e2e/bench/usage.h"
#include "e2e/lab/steps.h"

namespace berth::bench {
namespace {

// By then every marker is due for an update.
constexpr Duration kTimeToSettle = std::chrono::seconds(65);
constexpr Duration kTimeAtRest = std::chrono::seconds(10);

Result<double> CountWrites(const lab::Berth& berth) {
  constexpr std::string_view kRequests = "berth_api_requests_total";
  return SumOfMetric(berth, kRequests, R"(method="P)").and_then([&](double posts_and_the_like) {
    return SumOfMetric(berth, kRequests, R"(method="DELETE")").map([&](double deletes) {
      return posts_and_the_like + deletes;
    });
  });
}

Result<> PrintCostAtRest(const lab::Berth& berth) {
  std::this_thread::sleep_for(kTimeToSettle);
  const Result<double> writes_before = CountWrites(berth);
  const Result<Usage> before = UsageOf(berth.process().pid());
  std::this_thread::sleep_for(kTimeAtRest);
  const Result<Usage> after = UsageOf(berth.process().pid());
  const Result<double> writes_after = CountWrites(berth);
  if (!writes_before || !before || !after || !writes_after) return Fail("Berth has stopped");
  fmt::print("At rest: {:.1f} writes a second beside its Lease, and {:.2f}% of a core\n",
             (*writes_after - *writes_before) / Seconds(kTimeAtRest),
             100 * (after->cpu_seconds - before->cpu_seconds) / Seconds(kTimeAtRest));
  return {};
}

Result<> RaceARestartedScheduler(lab::ControlPlane& plane, Admin& admin, int gathering) {
  const kube::Target rivals(api::Pod::kKind, "default");
  std::vector<Write> arrivals;
  std::vector<Write> departures;
  for (int i = 0; i < gathering; ++i) {
    nlohmann::json rival = PlainPod(fmt::format("rival-{}", i), "2");
    rival["spec"]["schedulerName"] = kStockSchedulerName;
    rival["spec"]["nodeSelector"][HoldingCluster::kGatheringLabel] = "true";
    arrivals.push_back({rivals, rival.dump()});
    departures.push_back(
        DeletionOf({api::Pod::kKind, HoldingCluster::kNamespace, HoldingCluster::ResidentName(i)}));
  }
  const auto waits = [](codec::Value pod) { return StatusOf(pod, "PodScheduled") == "False"; };

  plane.StopScheduler();
  Result<> done = plane.StartScheduler();
  if (done) done = lab::Succeeded(admin.Send(std::move(arrivals)));
  if (done) done = admin.AwaitAll(rivals, "waiting", waits);
  if (done) done = lab::Succeeded(admin.Send(std::move(departures)));
  if (done) {
    done = admin.AwaitAll({api::Reservation::kKind, HoldingCluster::kNamespace}, "Ready",
                          [](codec::Value it) { return StatusOf(it, "Ready") == "True"; });
  }
  return done.and_then([&] { return admin.AwaitAll(rivals, "waiting", waits); });
}

}  // namespace

Result<> MeasureIdleness(HoldingCluster::Size size) {
  std::unique_ptr<lab::ControlPlane> plane;
  std::unique_ptr<Admin> admin;
  Result<> done = lab::Keep(lab::ControlPlane::Start({.scheduler = true}), plane);
  if (done) done = lab::InstallBerth(*plane);
  if (done) done = lab::Keep(Admin::For(*plane), admin);
  if (!done) return done;
  const Result<HoldingCluster> cluster = HoldingCluster::Start(*plane, *admin, size);
  if (!cluster) return Fail(cluster.error());

  fmt::print("{} nodes, {} slots held and {} gathering\n", size.nodes, size.held, size.gathering);
  done = PrintCostAtRest(*cluster->berth);
  if (done) done = RaceARestartedScheduler(*plane, *admin, size.gathering);
  if (!done) return done;
  return SumOfMetric(*cluster->berth, "berth_guard_reviews_total", R"(result="refused")")
      .map([](double refusals) {
        fmt::print("A restarted kube-scheduler took no room; the guard refused it {} times\n",
                   refusals);
      });
}

}  // namespace berth::bench

#include <cstdio>
#include <thread>

#include <CLI/CLI.hpp>

#include "base/text.h"
#include "e2e/bench/offers/measurements.h"

namespace berth::bench::offers {
namespace {

struct Sizes {
  int offers = 20;
  int peers = 100;
  int window_seconds = 60;
  int pods = 1000;
};

void PrintRow(std::string_view what, std::string_view measured, std::string_view target) {
  fmt::print("{:<52}{:<16}{}\n", what, target, measured);
  std::fflush(stdout);
}

std::string Describe(const lab::AuditLog::Writes& writes) {
  std::vector<std::string> counts;
  for (const auto& [resource, count] : writes)
    counts.push_back(fmt::format("{} {}", count, resource));
  return counts.empty() ? "none" : Join(counts, ", ");
}

Result<> ReportTimeToReady(Testbed& testbed, const Sizes& sizes) {
  if (sizes.offers == 0) return {};
  return MeasureTimeToReady(testbed, sizes.offers).map([&](const TimeToReady& time) {
    PrintRow(fmt::format("From an offer to a Ready node, median of {}", sizes.offers),
             fmt::format("{:.0f} ms", 1000 * time.median_seconds), "under 1 s");
    PrintRow("  slowest", fmt::format("{:.0f} ms", 1000 * time.slowest_seconds), "under 1 s");
  });
}

Result<> ReportIdleCost(Testbed& testbed, const Sizes& sizes) {
  if (sizes.peers == 0) return {};
  const std::chrono::seconds window(sizes.window_seconds);
  return MeasureIdleCost(testbed, sizes.peers, window).map([&](const IdleCost& cost) {
    PrintRow(
        fmt::format("Share of a core with {} idle peers, over {} s", sizes.peers, window.count()),
        fmt::format("{:.2f}%", 100 * cost.share_of_core), "under 2%");
    PrintRow("  writes to the consumer", Describe(cost.consumer_writes), "only leases");
    PrintRow("  writes to the provider", Describe(cost.provider_writes), "none");
  });
}

Result<> ReportOffloadingMemory(Testbed& testbed, const Sizes& sizes) {
  if (sizes.pods == 0) return {};
  return MeasureOffloadingMemory(testbed, sizes.pods).map([&](double mib) {
    PrintRow(fmt::format("Peak memory with {} offloaded pods", sizes.pods),
             fmt::format("{:.1f} MiB", mib), "under 50 MiB");
  });
}

Result<> ReportAll(const Sizes& sizes) {
  Result<Testbed> testbed = Testbed::Start(sizes.pods);
  if (!testbed) return Fail(testbed.error());
  fmt::print("Two real control planes, and a new Berth for each measurement; {} CPUs\n\n",
             std::thread::hardware_concurrency());
  PrintRow("", "Measured", "Target");
  // The pods come last, as they would take long to remove.
  for (const auto report : {ReportTimeToReady, ReportIdleCost, ReportOffloadingMemory}) {
    const Result<> reported = testbed->Reset().and_then([&] { return report(*testbed, sizes); });
    if (!reported) return reported;
  }
  return {};
}

}  // namespace
}  // namespace berth::bench::offers

int main(int argc, char** argv) {
  berth::bench::offers::Sizes sizes;
  CLI::App app("Measures what offers cost a consumer's Berth. A count of 0 skips its measurement");
  app.option_defaults()->always_capture_default();
  app.add_option("--offers", sizes.offers, "How many offers to time")->check(CLI::Range(0, 1000));
  app.add_option("--peers", sizes.peers, "How many idle peers")->check(CLI::Range(0, 1000));
  app.add_option("--window", sizes.window_seconds, "For how many seconds they are idle")
      ->check(CLI::Range(1, 1800));
  app.add_option("--pods", sizes.pods, "How many pods to offload")->check(CLI::Range(0, 100'000));
  CLI11_PARSE(app, argc, argv);

  const berth::Result<> done = berth::bench::offers::ReportAll(sizes);
  if (!done) fmt::print(stderr, "berth-bench-offers: {}\n", done.error().message);
  return done ? 0 : 1;
}

#include <cstdio>
#include <thread>

#include <CLI/CLI.hpp>

#include "e2e/bench/handover.h"
#include "e2e/bench/trial.h"

namespace berth::bench {
namespace {

constexpr std::string_view kRow = "{:<16}{:>8}{:>14}{:>14}{:>19}{:>9}\n";

Result<Measurement> RunAndPrint(std::string_view name, Contender contender,
                                const Workload& workload) {
  std::fflush(stdout);
  Result<Measurement> result = RunTrial(contender, workload);
  if (!result) return Fail("{}: {}", name, result.error().message);
  fmt::print(kRow, name, fmt::format("{:.0f}", result->pods_per_second),
             fmt::format("{:.2f} ms", result->usage.cpu_seconds * 1000 / workload.pods),
             fmt::format("{:.0f} MiB", result->usage.peak_resident_mib),
             fmt::format("{:.1f} s", result->total_seconds), result->events);
  return result;
}

Result<> Compare(const Workload& workload) {
  fmt::print(
      "{} nodes and {} pending pods, on a fresh control plane for each scheduler; {} CPUs\n\n",
      workload.nodes, workload.pods, std::thread::hardware_concurrency());
  fmt::print(kRow, "Scheduler", "pods/s", "CPU per pod", "Peak memory", "Start to last pod",
             "Events");
  const Result<Measurement> ours = RunAndPrint("Berth", Contender::kBerth, workload);
  if (!ours) return Fail(ours.error());
  const Result<Measurement> theirs =
      RunAndPrint("kube-scheduler", Contender::kKubeScheduler, workload);
  if (!theirs) return Fail(theirs.error());

  fmt::print(
      "\nBerth binds {:.1f} times as fast, with {:.0f}% of the CPU and {:.0f}% of the memory.\n"
      "pods/s is from the first binding to the last. CPU and memory cover the scheduler's whole\n"
      "life, from its start until its Events are written.\n",
      ours->pods_per_second / theirs->pods_per_second,
      100 * ours->usage.cpu_seconds / theirs->usage.cpu_seconds,
      100 * ours->usage.peak_resident_mib / theirs->usage.peak_resident_mib);
  return {};
}

}  // namespace
}  // namespace berth::bench

int main(int argc, char** argv) {
  berth::bench::Workload workload;
  CLI::App app("Times Berth and kube-scheduler, one after the other, on real control planes");
  app.option_defaults()->always_capture_default();
  app.add_option("--nodes", workload.nodes, "How many nodes; each has room for 32 of the pods")
      ->check(CLI::Range(1, 100'000));
  app.add_option("--pods", workload.pods, "How many pending pods")->check(CLI::Range(2, 1'000'000));
  berth::bench::Handovers handovers;
  CLI::App* handover = app.add_subcommand("handover", "Instead, time claims of shielded slots");
  handover->add_option("--owners", handovers.owners)->check(CLI::Range(1, 1000));
  handover->add_option("--cpu", handovers.cpu, "Of each; together they must fill the cluster");
  handover->add_flag("--at-once", handovers.at_once, "Rather than each after the last is bound");
  CLI11_PARSE(app, argc, argv);

  const berth::Result<> done =
      handover->parsed() ? berth::bench::TimeHandovers(handovers) : berth::bench::Compare(workload);
  if (!done) fmt::print(stderr, "berth-bench: {}\n", done.error().message);
  return done ? 0 : 1;
}

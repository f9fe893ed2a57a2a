#include "e2e/bench/comparison.h"

#include <algorithm>
#include <fstream>
#include <thread>

#include "e2e/bench/results.h"

namespace berth::bench {
namespace {

Result<> WriteIfWanted(const std::string& path, const std::string& content) {
  if (path.empty()) return {};
  std::ofstream file(path, std::ios::binary);
  file << content << std::flush;
  if (!file) return Fail("cannot write {}: {}", path, lab::LastSystemError());
  return {};
}

Result<> RunOnceMore(Series& series, const Comparison& comparison,
                     const std::filesystem::path& saved) {
  const Size size = comparison.size;
  const Workload& workload = *series.workload;
  if (series.runs.empty()) {
    if (Result<> prepared = PrepareTrials(workload, size, saved); !prepared) return prepared;
  }
  for (const Contender contender : workload.contenders) {
    if (comparison.alone && contender != Contender::kBerth) continue;
    const Result<Measurement> run = RunTrial(contender, workload, size, saved);
    if (!run) return Fail("{}: {}", NameOf(contender), run.error().message);
    series.runs[contender].push_back(*run);
    fmt::print(stderr, "{}, run {}, {}: {:.0f} pods/s\n", workload.name,
               series.runs[contender].size(), NameOf(contender), run->pods_per_second);
  }
  return {};
}

}  // namespace

Result<> Compare(const Comparison& comparison) {
  // A sixth of the pods preempt, a rate takes two, and anti-affinity needs a node for each.
  if (comparison.size.pods < 12 || comparison.size.pods > comparison.size.nodes) {
    return Fail("--pods must be at least 12, and at most --nodes");
  }
  const auto saved = lab::Scratch::Create();
  if (!saved) return Fail(saved.error());
  Results results{.size = comparison.size};
  for (const Workload& workload : Workloads()) {
    const auto& picked = comparison.workloads;
    if (picked.empty() || std::ranges::count(picked, workload.name) > 0) {
      results.series.push_back({&workload});
    }
  }

  // In rounds, so that a slow spell of the machine spoils only one run of each.
  for (int round = 0; round < comparison.runs; ++round) {
    for (Series& series : results.series) {
      const std::string_view name = series.workload->name;
      const Result<> ran = RunOnceMore(series, comparison, **saved / name);
      if (!ran) return Fail("{}: {}", name, ran.error().message);
    }
  }

  fmt::print("\n{} nodes, {} pods, {} CPUs, {} run(s) of each\n\n{}", results.size.nodes,
             results.size.pods, std::thread::hardware_concurrency(), comparison.runs,
             AsTables(results));
  return WriteIfWanted(comparison.json_file, AsJson(results)).and_then([&] {
    return WriteIfWanted(comparison.chart_file, AsChart(results));
  });
}

}  // namespace berth::bench

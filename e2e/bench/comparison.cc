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
  if (series.by_contender.empty()) {
    if (Result<> prepared = PrepareTrials(workload, size, saved); !prepared) return prepared;
  }
  for (const Contender contender : workload.contenders) {
    if (comparison.alone && contender != Contender::kBerth) continue;
    const Result<Measurement> run = RunTrial(contender, workload, size, saved);
    if (!run) return Fail("{}: {}", NameOf(contender), run.error().message);
    series.by_contender[contender].push_back(*run);
    fmt::print(stderr, "{}, run {}, {}: {:.0f} pods/s\n", workload.name,
               series.by_contender[contender].size(), NameOf(contender), run->pods_per_second);
  }
  return {};
}

Result<Results> Plan(const Comparison& comparison) {
  const auto [nodes, pods] = comparison.size;
  Results results{.size = comparison.size};
  for (const Workload& workload : Workloads()) {
    const auto& picked = comparison.workloads;
    if (!picked.empty() && std::ranges::count(picked, workload.name) == 0) continue;
    if (comparison.alone && !workload.TimesBerth()) continue;
    if (pods > nodes * workload.pods_per_node) {
      return Fail("--pods: {} is too many for the workload {} on {} nodes; {} would fit", pods,
                  workload.name, nodes, nodes * workload.pods_per_node);
    }
    results.series.push_back({&workload});
  }
  return results;
}

Result<> Save(const Results& results, const Comparison& comparison) {
  return WriteIfWanted(comparison.json_file, AsJson(results)).and_then([&] {
    return WriteIfWanted(comparison.chart_file, AsChart(results));
  });
}

}  // namespace

Result<> Compare(const Comparison& comparison) {
  Result<Results> results = Plan(comparison);
  if (!results) return Fail(results.error());
  const auto saved = lab::Scratch::Create();
  if (!saved) return Fail(saved.error());

  // In rounds, so that a slow spell of the machine spoils only one run of each. The files are
  // written before the first and after each, so that a failure costs little.
  Result<> written = Save({.size = comparison.size}, comparison);
  for (int round = 0; written && round < comparison.runs; ++round) {
    for (Series& series : results->series) {
      const std::string_view name = series.workload->name;
      const Result<> ran = RunOnceMore(series, comparison, **saved / name);
      if (!ran) return Fail("{}: {}", name, ran.error().message);
    }
    written = Save(*results, comparison);
  }
  return written.map([&] {
    fmt::print("\n{} nodes, {} pods, {} CPUs, {} run(s) of each\n\n{}", comparison.size.nodes,
               comparison.size.pods, std::thread::hardware_concurrency(), comparison.runs,
               AsTables(*results));
  });
}

}  // namespace berth::bench

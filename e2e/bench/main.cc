#include <CLI/CLI.hpp>

#include "e2e/bench/answers.h"
#include "e2e/bench/comparison.h"
#include "e2e/bench/handover.h"
#include "e2e/bench/idle.h"
#include "e2e/bench/recalls.h"

int main(int argc, char** argv) {
  using berth::bench::Comparison;
  CLI::App app("Times Berth, kube-scheduler and the API server's limit on real control planes");
  app.option_defaults()->always_capture_default();

  Comparison comparison;
  std::vector<std::string> names;
  for (const auto& workload : berth::bench::Workloads()) names.emplace_back(workload.name);
  // Options are applied in this order, so the others win over --quick.
  app.add_flag_callback(
      "--quick", [&] { comparison = Comparison{.size = {.nodes = 500, .pods = 300}, .runs = 1}; },
      "One run, at a tenth of the size");
  app.add_option("--workloads", comparison.workloads, "Only these, with commas between them")
      ->delimiter(',')
      ->default_str("all")
      ->check(CLI::IsMember(names));
  app.add_flag("--alone", comparison.alone, "Run only Berth, as for a profile");
  app.add_option("--runs", comparison.runs, "Of each contender")->check(CLI::Range(1, 99));
  app.add_option("--nodes", comparison.size.nodes, "Each of 4 cores and 16 GiB")
      ->check(CLI::Range(1, 100'000));
  app.add_option("--pods", comparison.size.pods,
                 "Half as many arrive steadily, a third form a gang, and a sixth preempt")
      ->check(CLI::Range(12, 1'000'000));
  app.add_option("--json", comparison.json_file, "Write every run's figures to this file");
  app.add_option("--chart", comparison.chart_file, "Draw pods per second in this SVG file");

  berth::bench::Handovers handovers;
  CLI::App* handover = app.add_subcommand("handover", "Instead, time claims of shielded slots");
  handover->add_option("--owners", handovers.owners)->check(CLI::Range(1, 1000));
  handover->add_option("--cpu", handovers.cpu, "Of each; together they must fill the cluster");
  handover->add_flag("--at-once", handovers.at_once, "Rather than each after the last is bound");
  handover->add_option("--berth", handovers.berth_pid, "Its process, for its CPU time");

  berth::bench::HoldingCluster::Size at_rest;
  CLI::App* idle = app.add_subcommand("idle", "Instead, count writes at rest");
  idle->add_option("--nodes", at_rest.nodes)->check(CLI::Range(1, 100'000));
  idle->add_option("--held", at_rest.held, "Slots")->check(CLI::Range(0, 100'000));
  idle->add_option("--gathering", at_rest.gathering, "Slots")->check(CLI::Range(0, 10'000));

  int pairs = 30;
  CLI::App* answer = app.add_subcommand("answer", "Instead, time answers to firm Reservations");
  answer->add_option("--pairs", pairs, "Of a yes and a no")->check(CLI::Range(1, 1000));

  berth::bench::Recalls recalls;
  CLI::App* recall = app.add_subcommand("recall", "Instead, time owners whose room is lent");
  recall->add_option("--owners", recalls.owners)->check(CLI::Range(1, 1000));
  recall->add_option("--grace", recalls.grace_seconds, "Of borrowers")->check(CLI::Range(1, 60));

  std::string cpu = "1";
  for (CLI::App* it : {answer, recall})
    it->add_option("--cpu", cpu, "Of the slot; the cluster must have no room for two");
  CLI11_PARSE(app, argc, argv);

  const berth::Result<> done = handover->parsed() ? berth::bench::TimeHandovers(handovers)
                               : idle->parsed()   ? berth::bench::MeasureIdleness(at_rest)
                               : answer->parsed() ? berth::bench::TimeAnswers(pairs, cpu)
                               : recall->parsed() ? berth::bench::TimeRecalls(recalls, cpu)
                                                  : berth::bench::Compare(comparison);
  if (!done) fmt::print(stderr, "berth-bench: {}\n", done.error().message);
  return done ? 0 : 1;
}

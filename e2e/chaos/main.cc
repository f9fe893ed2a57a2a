#include <CLI/CLI.hpp>
#include <spdlog/spdlog.h>

#include "e2e/chaos/faults.h"
#include "e2e/chaos/run.h"

int main(int argc, char** argv) {
  berth::chaos::RunOptions options;
  CLI::App app("Runs two replicas of Berth under churn and faults, and checks what they do");
  app.option_defaults()->always_capture_default();
  app.add_option("--minutes", options.minutes, "Run at least this long")
      ->check(CLI::Range(1, 1440));
  app.add_option("--faults", options.faults, "And until there have been this many");
  std::vector<std::string> kinds;
  for (const auto& fault : berth::chaos::Faults()) kinds.emplace_back(fault.name);
  app.add_option("--only", options.only, "These kinds of fault, with commas between them")
      ->delimiter(',')
      ->default_str("all")
      ->check(CLI::IsMember(kinds));
  app.add_flag("--calm", options.calm, "No faults: follow the leader's memory instead");
  app.add_option("--seed", options.seed, "Of the churn");
  CLI11_PARSE(app, argc, argv);

  spdlog::set_level(spdlog::level::err);  // Our own watches meet the faults too.
  const berth::Result<> done = berth::chaos::Run(options);
  fmt::print("\n{}\n", done ? "No violation, and nothing leaked." : done.error().message);
  return done ? 0 : 1;
}

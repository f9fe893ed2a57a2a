#include <cstdio>

#include <CLI/CLI.hpp>

#include "e2e/playground/commands.h"

int main(int argc, char** argv) {
  using namespace berth::lab;  // NOLINT(google-build-using-namespace)

  PlaygroundOptions options;
  Arguments command;
  std::string state = ".cache/lab";

  CLI::App app("Real Kubernetes control planes on loopback, with simulated nodes and Berth");
  app.require_subcommand(1);
  app.option_defaults()->always_capture_default();
  CLI::App* run = app.add_subcommand("run", "Start the clusters, run a command, and stop them");
  CLI::App* up = app.add_subcommand("up", "Start the clusters and leave them running");
  CLI::App* down = app.add_subcommand("down", "Stop the clusters that `up` started");
  for (CLI::App* starter : {run, up}) {
    starter->add_option("--nodes", options.node_count, "How many simulated nodes to make")
        ->check(CLI::Range(0, 5000));
    starter->add_option("--cpu", options.node.cpu, "Each node's CPU");
    starter->add_option("--memory", options.node.memory, "Each node's memory");
    starter->add_flag("--peer", options.peer, "Start a second cluster (true)");
    starter->add_flag("--berth", options.berth, "Install and run Berth (true)");
  }
  run->add_option("command", command, "What to run, after --")->required();
  for (CLI::App* command : {up, down}) {
    command->add_option("--state", state, "The folder by which `down` finds what `up` started");
  }
  CLI11_PARSE(app, argc, argv);

  const berth::Result<int> exit_code =
      *run ? RunInPlayground(options, command) : (*up ? Up(options, state) : Down(state));
  if (!exit_code) fmt::print(stderr, "berth-lab: {}\n", exit_code.error().message);
  return exit_code.value_or(1);
}

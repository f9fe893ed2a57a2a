#include "cli/flags/journal.h"
#include "cli/flags/peer.h"
#include "cli/flags/run.h"
#include "cli/flags/upkeep.h"

namespace berth::cli {
namespace {

ExitCode Main(int argc, char** argv) {
  CLI::App app("Berth holds capacity for pods that don't exist yet.", "berth");
  app.set_version_flag("--version", "berth " BERTH_VERSION);
  app.require_subcommand(0, 1);  // Requiring one would hide the name of a misspelt one.
  Commands commands(app);
  for (const auto add : {AddJournalCommands, AddPeer, AddUnpeer, AddApprove, AddRefuse, AddValidate,
                         AddRun, AddUninstall, AddPause}) {
    add(commands);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::kSuccess : ExitCode::kWrongCall;
  }
  return commands.RunChosen();
}

}  // namespace
}  // namespace berth::cli

int main(int argc, char** argv) { return static_cast<int>(berth::cli::Main(argc, argv)); }

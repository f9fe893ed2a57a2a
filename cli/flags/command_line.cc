#include "berth.h"
#include "cli/flags/calendar.h"
#include "cli/flags/completion.h"
#include "cli/flags/journal.h"
#include "cli/flags/peer.h"
#include "cli/flags/planning.h"
#include "cli/flags/run.h"
#include "cli/flags/upkeep.h"

namespace berth::cli {
namespace {

ExitCode RunCommandLine(int argc, char** argv) {
  CLI::App app("Berth holds capacity for pods that don't exist yet.", "berth");
  app.set_version_flag("--version", "berth " BERTH_VERSION);
  app.require_subcommand(0, 1);  // Requiring one would hide the name of a misspelt one.
  Commands commands(app);
  for (const auto add : {AddExplain, AddSimulate, AddCapacity, AddReserve, AddCalendar, AddHistory,
                         AddUsage, AddPeer, AddUnpeer, AddApprove, AddRefuse, AddValidate,
                         AddPlugins, AddRun, AddUninstall, AddCompletion, AddPause}) {
    add(commands);
  }

  const std::vector<std::string> words(argv, argv + argc);
  const bool by_kubectl = argc > 0 && words[0].ends_with("kubectl_complete-berth");
  if (by_kubectl || (argc > 1 && words[1] == "__complete")) {
    PrintCompletions(app, std::span(words).subspan(by_kubectl ? 1 : 2), std::cout);
    return ExitCode::kSuccess;
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::kSuccess : ExitCode::kWrongCall;
  }
  try {
    return commands.RunChosen();
  } catch (const std::exception& error) {
    Console::OfProcess().Complain(
        fmt::format("{}\nThis is a bug in Berth; please report it.", error.what()));
    return ExitCode::kFailure;
  }
}

}  // namespace
}  // namespace berth::cli

int berth::Main(int argc, char** argv, const scheduler::Registry& plugins) {
  scheduler::AddProgramPlugins(plugins);
  return static_cast<int>(cli::RunCommandLine(argc, argv));
}

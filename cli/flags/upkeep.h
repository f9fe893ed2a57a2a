#pragma once

#include "cli/flags/commands.h"
#include "cli/uninstall.h"
#include "cli/validate.h"
#include "scheduler/config/built_in.h"
#include "scheduler/config/reference.h"

namespace berth::cli {

inline void AddValidate(Commands& commands) {
  const auto [validate, options] = commands.Add<ValidateOptions>(
      {"validate",
       "Check files as the webhooks would, offline",
       {"berth validate -f reservation.yaml", "kubectl kustomize . | berth validate -f -"},
       "Exits with 0 if all is valid, 1 if anything is not, and 2 after a wrong call."},
      OnStreams(Validate));
  validate->add_option("-f,--filename", options->paths, "A file, a folder, or - for standard input")
      ->type_name("FILE")
      ->required();
  AddOutputFlag(validate, options->output, {"text", "json"});
}

inline void AddPlugins(Commands& commands) {
  const auto [plugins, output] = commands.Add<std::string>(
      {"plugins",
       "Describe this build's plugins, or the rights that they need",
       {"berth plugins -o rbac | kubectl apply -f -"}},
      [](const std::string& format, const Console& console) {
        const auto print = format == "rbac" ? scheduler::PluginRole : scheduler::PluginReference;
        console.out << print(scheduler::ProgramPlugins());
        return ExitCode::kSuccess;
      });
  AddOutputFlag(plugins, *output, {"markdown", "rbac"});
}

inline void AddUninstall(Commands& commands) {
  const auto [uninstall, options] = commands.Add<UninstallOptions>(
      {"uninstall", "Remove Berth, and all objects of its kinds", {"berth uninstall --dry-run"}},
      OnStreams(Uninstall));
  AddClusterFlags(uninstall, *options);
  uninstall->add_flag("--dry-run", options->dry_run, "Only say what would be removed");
  uninstall->add_flag("--stop-only", options->stop_only,
                      "Remove the operator and what it made; keep objects, CRDs and roles");
  uninstall->add_flag("--allow-loopback-peers", options->allow_loopback_peers,
                      "Remove twins from a peer on this machine too");
  uninstall->add_option("--timeout", options->timeout_seconds, "Seconds to wait at each step")
      ->capture_default_str()
      ->check(CLI::Range(1, 86400));
}

}  // namespace berth::cli

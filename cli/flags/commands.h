#pragma once

// The headers of this folder are for command_line.cc alone, as CLI11 is slow to compile.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "base/result.h"
#include "cli/exit_code.h"
#include "cli/output/console.h"
#include "kube/http/url.h"

namespace berth::cli {

// The subcommands, each with the options that its flags fill and the function that they go to.
class Commands {
 public:
  struct Help {
    std::string name;
    std::string summary;
    std::vector<std::string> examples;
    std::string remark;
  };

  explicit Commands(CLI::App& app) : app_(app) {}

  // `run(options, console)` returns an ExitCode, or a Result of one.
  template <typename Options>
  std::pair<CLI::App*, Options*> Add(const Help& help, auto run) {
    CLI::App* command = app_.add_subcommand(help.name, help.summary);
    std::string footer = help.remark.empty() ? "" : help.remark + "\n\n";
    if (!help.examples.empty()) footer += "Examples:";
    for (const std::string& example : help.examples) footer += "\n  " + example;
    command->footer(footer);

    const auto options = std::make_shared<Options>();
    command->callback([this, options, run] {
      chosen_ = [options, run](const Console& console) { return run(*options, console); };
    });
    return {command, options.get()};
  }

  // After parsing.
  ExitCode RunChosen() const {
    const Console console = Console::OfProcess();
    if (!chosen_) {
      console.err << app_.help();
      return ExitCode::kWrongCall;
    }
    const Result<ExitCode> outcome = chosen_(console);
    if (!outcome) console.Complain(outcome.error().message);
    return outcome.value_or(ExitCode::kFailure);
  }

  const CLI::App& app() const { return app_; }

 private:
  CLI::App& app_;
  std::function<Result<ExitCode>(const Console&)> chosen_;
};

// For a command that needs only the two streams.
template <typename Options>
auto OnStreams(ExitCode (*run)(const Options&, std::ostream&, std::ostream&)) {
  return [run](const Options& options, const Console& console) {
    return run(options, console.out, console.err);
  };
}

// For one that either succeeds or says why not.
template <typename Options>
auto OnStreams(Result<> (*run)(const Options&, std::ostream&, std::ostream&)) {
  return [run](const Options& options, const Console& console) {
    const Result<> outcome = run(options, console.out, console.err);
    if (!outcome) console.err << "error: " << outcome.error().message << "\n";
    return outcome ? ExitCode::kSuccess : ExitCode::kFailure;
  };
}

// `source` has `kubeconfig` and `context`.
void AddClusterFlags(CLI::App* command, auto& source) {
  command->add_option("--kubeconfig", source.kubeconfig, "Otherwise as kubectl finds it")
      ->type_name("FILE");
  command->add_option("--context", source.context, "The kubeconfig's context");
}

inline void AddOutputFlag(CLI::App* command, std::string& format,
                          std::vector<std::string> formats) {
  command->add_option("-o,--output", format)->check(CLI::IsMember(std::move(formats)));
}

inline CLI::Validator HttpsUrl() {
  const auto check = [](const std::string& text) -> std::string {
    if (!text.starts_with("https://")) return "must start with https://";
    const auto url = kube::Url::Parse(text);
    return url ? "" : url.error().message;
  };
  return {check, "URL"};
}

// Accepts what `parse` does.
inline CLI::Validator ParsedBy(auto parse, std::string name) {
  const auto check = [parse](const std::string& text) {
    const auto parsed = parse(text);
    return parsed ? std::string() : parsed.error().message;
  };
  return {check, std::move(name)};
}

}  // namespace berth::cli

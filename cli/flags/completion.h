#pragma once

#include <span>
#include <string_view>

#include "cli/flags/commands.h"

namespace berth::cli {

// For bash, zsh or fish. Each asks `berth __complete WORD...`, so it never goes out of date.
inline std::string_view CompletionScript(std::string_view shell) {
  if (shell == "bash") {
    return R"script(_berth() {
  mapfile -t COMPREPLY < <("${COMP_WORDS[0]}" __complete "${COMP_WORDS[@]:1:COMP_CWORD}")
  [[ ${COMPREPLY[-1]} != :0 ]] || compopt -o default
  unset 'COMPREPLY[-1]'
}
complete -F _berth berth
)script";
  }
  if (shell == "zsh") {
    return R"script(_berth() {
  local -a lines=("${(@f)$("${words[1]}" __complete "${(@)words[2,CURRENT]}")}")
  if [[ ${lines[-1]} == :0 ]]; then _files; else compadd -- "${(@)lines[1,-2]}"; fi
}
compdef _berth berth
)script";
  }
  return R"script(function __berth_complete
  set -l current (commandline -ct)
  set -l lines (berth __complete (commandline -opc)[2..-1] "$current")
  if test "$lines[-1]" = :0
    __fish_complete_path "$current"
  else
    string match -v ':*' -- $lines
  end
end
complete -c berth -f -a '(__berth_complete)'
)script";
}

inline void AddCompletion(Commands& commands) {
  const auto [completion, shell] = commands.Add<std::string>(
      {"completion",
       "Print a shell's completion script",
       {"source <(berth completion bash)", "berth completion fish | source"}},
      [](const std::string& name, const Console& console) {
        console.out << CompletionScript(name);
        return ExitCode::kSuccess;
      });
  completion->add_option("shell", *shell)
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));
}

// CLI11 shows the values that an option is limited to as "TEXT:{json,yaml}".
inline std::vector<std::string> ValuesOf(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const size_t open = type.find('{');
  if (open == std::string::npos) return {};
  return CLI::detail::split(type.substr(open + 1, type.find('}') - open - 1), ',');
}

// What could stand in place of the last of `words`. Nothing if that is a file's name.
inline std::optional<std::vector<std::string>> CandidatesFor(const CLI::App& app,
                                                             std::span<const std::string> words) {
  std::vector<std::string> candidates;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (words.size() <= 1) candidates.push_back(command->get_name());
    if (words.size() <= 1 || command->get_name() != words[0]) continue;

    const std::string& previous = words[words.size() - 2];
    const CLI::Option* flag =
        previous.starts_with('-') ? command->get_option_no_throw(previous) : nullptr;
    if (flag != nullptr && flag->get_items_expected_max() > 0) {
      return flag->get_type_name().starts_with("FILE") ? std::nullopt
                                                       : std::optional(ValuesOf(*flag));
    }
    for (const CLI::Option* option : command->get_options()) {
      for (const std::string& name : option->get_lnames()) candidates.push_back("--" + name);
      if (option->get_positional())
        std::ranges::copy(ValuesOf(*option), std::back_inserter(candidates));
    }
  }
  return candidates;
}

// In the form that kubectl expects of a plugin: a line for each, and then ":0" if the shell should
// offer files, or else ":4".
inline void PrintCompletions(const CLI::App& app, std::span<const std::string> words,
                             std::ostream& out) {
  const auto candidates = CandidatesFor(app, words);
  for (const std::string& it : candidates.value_or(std::vector<std::string>())) {
    if (words.empty() || it.starts_with(words.back())) out << it << '\n';
  }
  out << (candidates ? ":4\n" : ":0\n");
}

}  // namespace berth::cli

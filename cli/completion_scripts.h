#pragma once

#include <string_view>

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

}  // namespace berth::cli

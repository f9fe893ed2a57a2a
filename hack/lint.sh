#!/usr/bin/env bash
# Runs every linter on all code, tests too.
#
# Usage: hack/lint.sh BUILD_FOLDER   which must be configured, for its compile_commands.json
set -euo pipefail
cd "$(dirname "$0")/.."

files() { git ls-files -z --cached --others --exclude-standard "$@"; }

files '*.h' '*.cc' | xargs -0 clang-format-19 --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck
# g++ 12 miscompiles this silently.
if files '*.h' '*.cc' | xargs -0 grep -nE '(if|while) \([^)]*co_await'; then
  echo "lint.sh: name the result of co_await before the condition" >&2
  exit 1
fi
hack/check-layers.sh
hack/actionlint.sh

# The compiler's warnings are g++'s to give. clang-tidy counts what it hides in system headers.
sed -nE 's/^ *"file": "(.*)",?$/\1/p' "$1/compile_commands.json" |
  xargs -d '\n' -P "$(nproc)" -n 1 clang-tidy-19 -p "$1" --quiet --extra-arg=-w 2>&1 |
  { grep -vE '^[0-9]+ warnings? generated\.$' || true; }
echo "Lint passed."

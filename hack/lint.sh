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
hack/lint-chart.sh

# clang-tidy spends most of its time in the libraries' headers, so it gets all sources as two units.
# A file-local name must therefore be unique within its namespace.
unit_of() {
  local source mains=0
  while IFS= read -r -d '' source; do
    [[ $source != */main.cc ]] || printf '#undef main\n#define main Main%d\n' $((++mains))
    echo "#include \"$source\""
  done
}
files '*.cc' ':!*_test.cc' ':!e2e' ':!testing/rig' | unit_of >"$1/lint-product.cc"
files '*_test.cc' 'e2e/*.cc' 'testing/rig/*.cc' | unit_of >"$1/lint-tests.cc"
mapfile -t definitions < <(grep -oE -e ' -D[^ ]+' "$1/compile_commands.json" | tr -d "\\\\ " | sort -u)

# The compiler's warnings are g++'s to give. clang-tidy counts what it hides in system headers.
printf '%s\n' "$1"/lint-{product,tests}.cc |
  xargs -P 2 -I UNIT clang-tidy-19 --quiet --config-file=.clang-tidy UNIT -- \
    -std=c++20 -w -I. "${definitions[@]}" 2>&1 |
  { grep -vE '^[0-9]+ warnings? generated\.$' || true; }
echo "Lint passed."

#!/usr/bin/env bash
# Lints the GitHub workflows. Debian has no actionlint, so it comes from conda-forge unless it is on
# the PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly prefix=${XDG_CACHE_HOME:-$HOME/.cache}/berth/actionlint
PATH=$PATH:$prefix/bin

for tool in micromamba mamba conda; do
  if command -v "$tool" >/dev/null && ! command -v actionlint >/dev/null; then
    rm -rf "$prefix"
    "$tool" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      actionlint || echo "actionlint.sh: $tool could not install actionlint" >&2
  fi
done

if command -v actionlint >/dev/null; then
  actionlint .github/workflows/*.yaml
else
  echo "NOT LINTED: the workflows. Install actionlint, or micromamba, mamba or conda." >&2
  [[ -z ${BERTH_SKIP_NOTHING:-} ]]
fi

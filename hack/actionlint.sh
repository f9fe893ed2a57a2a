#!/usr/bin/env bash
# Lints the GitHub workflows.
set -euo pipefail
cd "$(dirname "$0")/.."

actionlint=$(hack/find-tool.sh actionlint) || exit $(($? != 77))
"$actionlint" .github/workflows/*.yaml

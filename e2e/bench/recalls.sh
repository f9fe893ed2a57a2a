#!/usr/bin/env bash
# Times answers to bookings, and then recalls of borrowers, on the real node, which needs root.
#
# Usage: e2e/bench/recalls.sh BUILD_FOLDER
set -euo pipefail

build=$(realpath "$1")
cd "$(dirname "$0")/../.."

cpu=$(($(nproc) * 600))m # The node has no room for two of these.
# shellcheck disable=SC2016 # The inner shell expands these.
e2e/node/run.sh "$build" bash -c \
  'hack/deploy.sh localhost/berth:dev >/dev/null && "$1" answer "$2" && "$1" recall "$2"' bash \
  "$build/berth-bench" --cpu="$cpu"

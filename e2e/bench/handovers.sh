#!/usr/bin/env bash
# Times handovers on simulated nodes, and then on the real one, which needs root.
#
# Usage: e2e/bench/handovers.sh BUILD_FOLDER
set -euo pipefail

build=$(realpath "$1")
cd "$(dirname "$0")/../.."

for owners in 100 200 1000; do
  echo "$((owners / 4)) simulated nodes:"
  # shellcheck disable=SC2016 # The lab is the inner shell's parent, and Berth's too.
  "$build/berth-lab" run --nodes=$((owners / 4)) --peer=false -- \
    bash -c 'exec "$@" --berth="$(pgrep --parent "$PPID" --exact berth)"' bash \
    "$build/berth-bench" handover --owners=$owners --cpu=1 --at-once
done

echo "A real kubelet:"
millicores=$((($(nproc) * 1000 - 200) / 30)) # What Berth's two replicas leave, in 30 slots.
e2e/node/run.sh "$build" bash -c 'hack/deploy.sh localhost/berth:dev >/dev/null && exec "$@"' bash \
  "$build/berth-bench" handover --owners=30 --cpu="${millicores}m"

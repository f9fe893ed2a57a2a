#!/usr/bin/env bash
# Times handovers on simulated nodes, and then on the real one, which needs root.
#
# Usage: e2e/bench/handovers.sh BUILD_FOLDER
set -euo pipefail

build=$(realpath "$1")
cd "$(dirname "$0")/../.."

echo "50 simulated nodes:"
"$build/berth-lab" run --nodes=50 --peer=false -- \
  "$build/berth-bench" handover --owners=200 --cpu=1 --at-once

echo "A real kubelet:"
millicores=$((($(nproc) * 1000 - 200) / 30)) # What Berth's two replicas leave, in 30 slots.
e2e/node/run.sh "$build" bash -c 'hack/deploy.sh localhost/berth:dev >/dev/null && exec "$@"' bash \
  "$build/berth-bench" handover --owners=30 --cpu="${millicores}m"

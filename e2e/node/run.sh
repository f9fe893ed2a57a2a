#!/usr/bin/env bash
# Runs a command beside a cluster with one real node, and a peer. Berth's image is on the node, but
# nothing is installed. The command gets KUBECONFIG, PEER_KUBECONFIG, and kubectl on its PATH.
#
# Usage: e2e/node/run.sh BUILD_FOLDER COMMAND...
set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
shift

"$here/sandbox.sh" true
# Nothing can be downloaded from inside.
"$here/../../hack/install-deps.sh" image node
"$here/../lab/assets.sh" >/dev/null
for tool in helm prometheus; do
  "$here/../../hack/find-tool.sh" "$tool" >/dev/null || (($? == 77))
done

exec "$here/sandbox.sh" "$build/berth-lab" run --nodes=0 --berth=false -- \
  "$here/node.sh" "$build/berth" "$@"

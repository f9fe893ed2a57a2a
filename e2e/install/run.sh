#!/usr/bin/env bash
# Runs install_test on a real node.
#
# Usage: e2e/install/run.sh BUILD_FOLDER [GOOGLETEST_FLAG...]
set -euo pipefail

# shellcheck disable=SC2016 # The inner shell expands these, once the clusters exist.
exec "$(dirname "$0")/../node/run.sh" "$1" \
  bash -c 'E2E_KUBECONFIG=$KUBECONFIG E2E_PEER_KUBECONFIG=$PEER_KUBECONFIG exec "$@"' bash \
  "$1/install_test" "${@:2}"

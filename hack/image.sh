#!/usr/bin/env bash
# Makes Berth's image as an OCI archive, with neither Docker nor a registry.
#
# Usage: hack/image.sh BERTH_BINARY NAME:TAG ARCHIVE
set -euo pipefail

hack=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$hack/stage-image.sh" "$1" "$work/root"
"$hack/pack-image.sh" "$work/root" "$2" "$3" berth

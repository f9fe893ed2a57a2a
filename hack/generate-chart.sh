#!/usr/bin/env bash
# Copies into the chart the manifests that its templates read. Helm reads no file outside a chart,
# and links would not survive every way of fetching one.
#
# Usage: hack/generate-chart.sh [FOLDER]   which it replaces: charts/berth/manifests unless given
set -euo pipefail
cd "$(dirname "$0")/.."

readonly manifests=${1:-charts/berth/manifests}

rm -rf "$manifests"
mkdir -p "$manifests"/{kueue,persistent-journal,signed-kubelet}
cp -R crds config/default config/prometheus "$manifests"
cp config/kueue/admission-check.yaml "$manifests/kueue"
cp config/persistent-journal/claim.yaml "$manifests/persistent-journal"
cp config/signed-kubelet/approver.yaml "$manifests/signed-kubelet"
rm "$manifests"/default/{namespace,kustomizeconfig}.yaml
echo "Copied from config/ and crds/ by \`make generate\`. Make changes there." >"$manifests/README"

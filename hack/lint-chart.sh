#!/usr/bin/env bash
# Lints the Helm chart with each of its switches, and checks that its manifests are current.
set -euo pipefail
cd "$(dirname "$0")/.."

fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
hack/generate-chart.sh "$fresh"
if ! diff --recursive --brief "$fresh" charts/berth/manifests; then
  echo "lint-chart.sh: the chart's manifests are stale: run make generate" >&2
  exit 1
fi

helm=$(hack/find-tool.sh helm) || exit $(($? != 77))
for values in replicas=2,kueue.enabled=true,kubeletCertificate.signerName=example.com/a,kubeletCertificate.approve=true \
  offers.enabled=false,journal.persistent=true,prometheus.enabled=true; do
  "$helm" lint charts/berth --strict --quiet --kube-version=1.31.0 --set="$values"
done

#!/usr/bin/env bash
# Runs promtool's unit tests on the alerts of config/prometheus.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
promtool=$("$here/../../hack/find-tool.sh" promtool)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The spec of a PrometheusRule is a rule file.
sed '1,/^spec:$/d' "$here/../../config/prometheus/alerts.yaml" >rules.yaml
cp "$here/cases.yaml" .
"$promtool" check rules --lint-fatal rules.yaml
"$promtool" test rules cases.yaml

sed -n 's/^ *- alert: //p' rules.yaml | while read -r alert; do
  grep --quiet --line-regexp " *alertname: $alert" cases.yaml ||
    { echo "cases.yaml has no case in which $alert fires" >&2 && exit 1; }
done

#!/usr/bin/env bash
# Times `berth simulate` on a JSON dump of 5,000 nodes, with 10,000 pending pods and with ten times
# as many. Each time is the median of three runs.
#
# Usage: e2e/bench/simulate.sh BUILD_FOLDER
set -euo pipefail

berth=$1/berth
dump=$(mktemp)
trap 'rm "$dump"' EXIT

# write_dump PODS. They belong to 100 apps, which differ in their requests.
write_dump() {
  awk -v pods="$1" 'BEGIN {
    print "{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": ["
    for (i = 0; i < 5000; i++) {
      printf "%s{\"apiVersion\": \"v1\", \"kind\": \"Node\", \"metadata\": {\"name\": \"node-%d\", " \
        "\"uid\": \"n%d\", \"labels\": {\"kubernetes.io/hostname\": \"node-%d\", " \
        "\"topology.kubernetes.io/zone\": \"zone-%d\"}}, \"status\": {\"allocatable\": " \
        "{\"cpu\": \"16\", \"memory\": \"64Gi\", \"pods\": \"110\"}}}\n", i ? "," : "", i, i, i, i % 3
    }
    for (i = 0; i < pods; i++) {
      printf ",{\"apiVersion\": \"v1\", \"kind\": \"Pod\", \"metadata\": {\"name\": \"pod-%d\", " \
        "\"namespace\": \"default\", \"uid\": \"p%d\", \"labels\": {\"app\": \"app-%d\"}}, \"spec\": " \
        "{\"schedulerName\": \"berth\", \"containers\": [{\"name\": \"app\", \"image\": \"app\", " \
        "\"resources\": {\"requests\": {\"cpu\": \"%dm\", \"memory\": \"%dMi\"}}}]}}\n",
        i, i, i % 100, 100 + 5 * (i % 100), 256 + 128 * (i % 10)
    }
    print "]}"
  }' >"$dump"
}

# It exits with 1 unless every pod is placed.
milliseconds() {
  local start=${EPOCHREALTIME//[.,]/}
  "$berth" simulate -f "$dump" -o json >/dev/null || exit
  echo $(((${EPOCHREALTIME//[.,]/} - start) / 1000))
}

times=()
for pods in 10000 100000; do
  write_dump "$pods"
  times+=("$(for _ in 1 2 3; do milliseconds; done | sort -n | sed -n 2p)")
  echo "$pods pods: ${times[-1]} ms"
done
awk "BEGIN { printf \"Ten times the pods take %.1f times as long.\n\", ${times[1]} / ${times[0]} }"

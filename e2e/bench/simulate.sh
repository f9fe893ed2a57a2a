#!/usr/bin/env bash
# Measures the CPU time of `berth simulate` on generated files, each at two sizes. Every figure is
# the median of three runs.
#
# Usage: e2e/bench/simulate.sh BUILD_FOLDER [CASE...]
set -euo pipefail

berth=$1/berth
shift
file=$(mktemp)
trap 'rm "$file"' EXIT

# objects COUNT API_VERSION KIND METADATA FIELDS. Each @ stands for the object's number.
objects() {
  seq "$1" | awk -v text="{\"apiVersion\": \"$2\", \"kind\": \"$3\", \"metadata\": {${4//$'\n'/}}, ${5//$'\n'/}}" \
    '{ line = text; gsub("@", $1, line); print line }'
}

nodes() {
  objects "$1" v1 Node '"name": "node-@"' \
    '"status": {"allocatable": {"cpu": "256", "memory": "1Ti", "pods": "250"}}'
}

# pod_spec CPU [FIELDS]
pod_spec() {
  echo '"spec": {"schedulerName": "berth", '"${2:+$2, }"'"containers": [{"name": "app",
    "image": "app", "resources": {"requests": {"cpu": "'"$1"'"}}}]}'
}

# deployments COUNT NAME REPLICAS POD_SPEC [LABELS]
deployments() {
  local labels='{"app": "'$2'"'${5:+, $5}'}'
  objects "$1" apps/v1 Deployment '"name": "'"$2"'"' '"spec": {"replicas": '"$3"',
    "selector": {"matchLabels": '"$labels"'},
    "template": {"metadata": {"labels": '"$labels"'}, '"$4"'}}'
}

# reservations COUNT NAME FIELDS
reservations() {
  objects "$1" berth.dev/v1alpha1 Reservation '"name": "'"$2"'"' '"spec": {'"$3"'}'
}

readonly slots_for_web='"resources": {"cpu": "1"},
  "owners": [{"selector": {"matchLabels": {"app": "web"}}}]'

readonly whole_nodes='"resources": {"cpu": "256"}, "count": 200,
  "owners": [{"selector": {"matchLabels": {"app": "web"}}}]'

# write CASE SIZE
write() {
  local size=$2
  case $1 in
    dump)
      nodes 5000
      objects "$size" v1 Pod '"namespace": "default", "name": "pod-@", "uid": "@"' "$(pod_spec 1)"
      ;;
    deployments) nodes 100 && deployments "$size" app-@ 2 "$(pod_spec 1)" ;;
    owners)
      nodes 200
      reservations $((size / 1000)) hold-@ "$slots_for_web"', "count": 1000'
      deployments 1 web "$size" "$(pod_spec 1)"
      ;;
    backlog)
      nodes 200
      deployments 1 large "$size" "$(pod_spec 300)"
      deployments 1 small "$size" "$(pod_spec 1)"
      ;;
    gangs)
      nodes 200
      deployments "$size" job-@ 8 "$(pod_spec 1)" '"pod-group.scheduling.sigs.k8s.io/name": "job-@",
        "pod-group.scheduling.sigs.k8s.io/min-available": "8"'
      ;;
    groups)
      nodes 200
      for member in a b; do
        reservations "$size" "$member-@" "$slots_for_web"', "group": {"name": "job-@", "size": 2}'
      done
      ;;
    like)
      nodes 200
      deployments "$size" app-@ 2 "$(pod_spec 1)"
      reservations "$size" app-@ '"like": {"kind": "Deployment", "name": "app-@"}, "count": 2'
      ;;
    quota)
      nodes 200
      objects 1 v1 ResourceQuota '"name": "team"' '"spec": {"hard": {"requests.cpu": "100000"}}'
      reservations "$size" hold-@ "$slots_for_web"
      ;;
    bookings)
      nodes 200
      reservations "$size" hold-@ "$slots_for_web"', "firm": true, "atEnd": "Evict", "ttl": "@m",
        "startAt": "2030-01-02T00:00:00Z"'
      ;;
    schedules)
      nodes 200
      objects "$size" berth.dev/v1alpha1 ReservationSchedule '"name": "nights-@"' '"spec":
        {"schedule": "0 0 * * *", "duration": "@m", "template": {"spec": {'"$slots_for_web"'}}}'
      ;;
    backfill)
      nodes 200
      reservations 1 all "$whole_nodes"', "firm": true, "startAt": "2030-01-02T00:00:00Z"'
      objects "$size" v1 Pod '"name": "job-@"' "$(pod_spec 1 '"activeDeadlineSeconds": @')"
      ;;
    lending)
      nodes 200
      reservations 1 all "$whole_nodes"', "lend": {}'
      objects "$size" v1 Pod '"name": "job-@", "annotations": {"berth.dev/borrow": "true"}' \
        "$(pod_spec 1)"
      ;;
    peers)
      objects 1 v1 Namespace '"name": "default", "labels": {"berth.dev/offload": "true"}' '"spec": {}'
      objects 20 v1 Node '"name": "peer-@", "labels": {"berth.dev/offer-terms": "@"},
        "annotations": {"berth.dev/holds": "true", "berth.dev/prices": "cpu=@"}' \
        '"status": {"allocatable": {"cpu": "256", "pods": "250"}}'
      reservations "$size" hold-@ "$slots_for_web"', "placement": {"offload": "Allow"}'
      ;;
    devices)
      nodes 200
      objects 1 resource.k8s.io/v1 DeviceClass '"name": "gpu"' '"spec": {}'
      objects 200 resource.k8s.io/v1 ResourceSlice '"name": "node-@"' '"spec": {"driver": "gpu.example",
        "nodeName": "node-@", "pool": {"name": "node-@", "generation": 1, "resourceSliceCount": 1},
        "devices": ['"$(seq -f '{"name": "gpu-%g"}' -s , 16)"']}'
      objects 1 resource.k8s.io/v1 ResourceClaimTemplate '"name": "gpu"' '"spec": {"spec": {"devices":
        {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu"}}]}}}'
      deployments 1 web "$size" \
        "$(pod_spec 1 '"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "gpu"}]')"
      ;;
  esac >"$file"
}

# seconds EXIT_CODE. That is 0 only if everything fits.
seconds() {
  local TIMEFORMAT='%U %S' code=0
  { time "$berth" simulate -f "$file" --at 2030-01-01T00:00:00Z -o json >/dev/null 2>&3 || code=$?; } 2>&1
  ((code == $1)) || { echo "berth simulate exited with $code" >&3 && exit 1; }
} 3>&2

declare -A sizes=([dump]=10000 [deployments]=1000 [owners]=1000 [backlog]=1000 [gangs]=100
  [groups]=100 [like]=100 [quota]=200 [bookings]=200 [schedules]=100 [backfill]=500
  [lending]=500 [peers]=200 [devices]=300)
(($# > 0)) || set -- dump deployments owners backlog gangs groups like quota bookings \
  schedules backfill lending peers devices

echo '| Case | Size | CPU | At ten times the size | Ratio |'
echo '|---|---:|---:|---:|---:|'
for name in "$@"; do
  size=${sizes[$name]:?there is no such case}
  code=$([[ $name == backlog ]] && echo 1 || echo 0)
  times=()
  for factor in 1 10; do
    write "$name" $((factor * size))
    times+=("$(for _ in 1 2 3; do seconds "$code"; done | awk '{ print $1 + $2 }' | sort -n | sed -n 2p)")
  done
  awk -v name="$name" -v size="$size" -v small="${times[0]}" -v large="${times[1]}" \
    'BEGIN { printf "| %s | %d | %.2f s | %.2f s | %.1f |\n", name, size, small, large, large / small }'
done

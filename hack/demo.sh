#!/usr/bin/env bash
# Walks through Berth's main job with kubectl, on two real control planes that last as long as this
# script does. Every claim is checked, and the first that is untrue ends the demo with an error.
#
# Usage: hack/demo.sh [FOLDER]   where FOLDER (build) holds berth and berth-lab
set -euo pipefail

if [[ ${1:-} != --in-lab ]]; then
  echo "Starting two Kubernetes control planes on loopback, each with two simulated nodes and Berth."
  exec "${1:-$(dirname "$0")/../build}/berth-lab" run --nodes=2 --cpu=4 -- "$0" --in-lab
fi

# Keeps kubectl's cache out of the home folder, in one that goes with the lab.
KUBECACHEDIR=$(dirname "$KUBECONFIG")/kubectl-cache
export KUBECACHEDIR

bold='' green='' plain=''
if [[ -t 1 && -z ${NO_COLOR:-} ]]; then bold=$'\e[1m' green=$'\e[32m' plain=$'\e[0m'; fi

chapter() { printf '\n%s== %s ==%s\n' "$bold" "$1" "$plain"; }
say() { printf '\n# %s\n' "$1"; }
prompt() { printf '%s$ %s%s\n' "$bold" "$1" "$plain"; }
confirm() { printf '%sok: %s%s\n' "$green" "$1" "$plain"; }

fail() {
  printf '\nFAILED: %s\n\nThe end of the log of Berth:\n' "$1" >&2
  tail -n 20 "$BERTH_LOG" >&2
  exit 1
}

# Prints a command as one would type it, and runs it.
run() {
  local word words=()
  for word; do
    if [[ $word =~ ^[[:alnum:]_./=,:-]+$ ]]; then words+=("$word"); else words+=("'$word'"); fi
  done
  prompt "${words[*]}"
  "$@"
}

# apply YAML
apply() {
  prompt "kubectl apply -f - <<EOF"
  printf '%s\nEOF\n' "$1"
  kubectl apply -f - <<<"$1"
}

# field OBJECT JSONPATH, which is empty if there is no such object.
field() { kubectl get "$1" --ignore-not-found --output=jsonpath="$2"; }

# claim TEXT OBJECT JSONPATH REGEX waits until the field matches.
claim() {
  local value deadline=$((SECONDS + 45))
  until value=$(field "$2" "$3") && [[ $value =~ $4 ]]; do
    ((SECONDS < deadline)) || fail "$1: $3 of $2 is '$value', which does not match $4"
    sleep 0.2
  done
  confirm "$1"
}

condition() { echo "{.status.conditions[?(@.type==\"$1\")].$2}"; }
in_seconds() { date --utc --date="$1 seconds" +%FT%TZ; }

readonly placed='{.status.phase} {.spec.nodeName}'

# waits TEXT POD REGEX checks that the pod is pending for that reason, and shows the reason.
waits() {
  claim "$1" "pod/$2" "$placed: $(condition PodScheduled message)" "^Pending : .*$3"
  run kubectl get pod "$2" -o "jsonpath=$(condition PodScheduled message)"
  echo
}

# pod NAME CPU [METADATA]
pod() {
  apply "apiVersion: v1
kind: Pod
metadata: {name: $1${3:+, $3}}
spec:
  schedulerName: berth
  containers: [{name: app, image: app, resources: {requests: {cpu: $2}}}]"
}

# reservation NAME APP
reservation() {
  apply "apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {name: $1}
spec:
  resources: {cpu: 3}
  owners: [{selector: {matchLabels: {app: $2}}}]
  ttl: 1h"
}

# profile NODE_BANDWIDTH
profile() {
  apply "apiVersion: berth.dev/v1alpha1
kind: SchedulerProfile
metadata: {name: berth}
spec:
  pluginConfig: [{name: NodeBandwidthFit, args: {nodeBandwidth: $1}}]"
}

# offer CLUSTER PRICE
offer() {
  apply "apiVersion: sharing.liqo.io/v1alpha1
kind: ResourceOffer
metadata: {name: $1}
spec:
  clusterId: $1
  kubeConfigRef: {name: $1}
  resourceQuota: {hard: {cpu: 16, memory: 64Gi}}
  prices: {cpu: '$2'}
  timestamp: '$(in_seconds 0)'
  timeToLive: '$(in_seconds 3600)'"
}

show_reservations() {
  chapter "1. Reservations hold room for pods that don't exist yet"
  say "There are two nodes with 4 CPUs each. Hold 3 CPUs for a launch, and 3 for a batch job."
  reservation launch web
  reservation batch report
  claim "launch is held" reservation/launch '{.status.phase}' '^Held$'
  claim "batch is held" reservation/batch '{.status.phase}' '^Held$'
  run kubectl get reservations
  local launch_node batch_node
  launch_node=$(field reservation/launch '{.status.slots[0].node}')
  batch_node=$(field reservation/batch '{.status.slots[0].node}')

  say "No pod runs yet, but a stranger that wants 2 CPUs is kept out."
  pod stranger 2
  waits "the stranger waits, and is told that the room is reserved" stranger '[Rr]eserv'
  run berth explain pod/stranger
  run berth capacity

  say "The owner of the launch comes later, and gets in."
  pod web 3 'labels: {app: web}'
  claim "the owner runs where its room was held" pod/web "$placed" "^Running $launch_node\$"
  claim "launch is claimed" reservation/launch '{.status.phase}' '^Claimed$'
  claim "the stranger still waits" pod/stranger "$placed" '^Pending $'

  say "The batch job never comes. Bring the end of its Reservation forward."
  run kubectl patch reservation batch --type=merge \
    -p "{\"spec\": {\"ttl\": null, \"expiresAt\": \"$(in_seconds 3)\"}}"
  claim "batch has expired" reservation/batch '{.status.phase}' '^Expired$'
  claim "the stranger runs in the freed room" pod/stranger "$placed" "^Running $batch_node\$"
  run kubectl get reservations
}

show_bandwidth() {
  chapter "2. Bandwidth is counted like CPU"
  say "A node has 1Gi bits per second unless it says otherwise, and keeps 100Mi for the system."
  run kubectl annotate node node-2 berth.dev/bandwidth=600M
  pod video-1 10m 'annotations: {kubernetes.io/egress-bandwidth: 600M}'
  claim "only node-1 has 600M to give" pod/video-1 "$placed" '^Running node-1$'
  pod video-2 10m 'annotations: {kubernetes.io/egress-bandwidth: 400M}'
  claim "node-1 has too little left, so video-2 goes elsewhere" pod/video-2 "$placed" '^Running node-2$'
  pod video-3 10m 'annotations: {kubernetes.io/egress-bandwidth: 400M}'
  waits "video-3 waits, with the reason" video-3 'Insufficient egress bandwidth'
}

show_profiles() {
  chapter "3. Profiles are checked when they are applied, and take effect live"
  say "The nodes are faster than Berth assumes, but this is not how to say so."
  local output
  if output=$(profile fast 2>&1); then fail "the bad profile was accepted"; fi
  echo "$output"
  [[ $output == *'spec.pluginConfig[0].args.nodeBandwidth'* ]] || fail "the field was not named"
  confirm "the profile is refused, and the field is named"

  say "This is."
  profile 10G
  claim "the profile is ready" schedulerprofile/berth "$(condition Ready status)" '^True$'
  claim "video-3 now fits, without a restart" pod/video-3 "$placed" '^Running node-1$'
  run kubectl get pods -o custom-columns=NAME:.metadata.name,STATUS:.status.phase,NODE:.spec.nodeName
}

show_offers() {
  chapter "4. A Job overflows into another cluster"
  say "Pay at most 0.05 for an hour of a core. The second control plane is the context west."
  apply "apiVersion: berth.dev/v1alpha1
kind: OfferPolicy
metadata: {name: default}
spec: {maxPrices: {cpu: '0.05'}}"
  offer east 0.09
  claim "east is refused for its price" resourceoffer/east \
    "{.status.resourceOfferStatus} $(condition Accepted reason)" '^Refused PriceTooHigh$'
  offer north 0.01
  claim "north is cheap, but no admin stands behind it" resourceoffer/north \
    "$(condition Accepted reason)" '^AwaitingApproval$'
  export KUBECONFIG=$KUBECONFIG:$PEER_KUBECONFIG
  run berth peer --consumer lab --provider west --percentage 100 --prices cpu=0.04
  claim "west offers its 8 CPUs as a node" node/liqo-west '{.status.allocatable.cpu}' '^8$'
  run kubectl get nodes

  say "One label lets a namespace's pods leave. There is no room at home for this Job."
  run kubectl label namespace default berth.dev/offload=true
  apply "apiVersion: batch/v1
kind: Job
metadata: {name: render}
spec:
  completions: 2
  parallelism: 2
  template:
    metadata: {annotations: {mockPod.netflix.com/runTime: 3s}}
    spec:
      restartPolicy: Never
      containers: [{name: app, image: app, resources: {requests: {cpu: 3}}}]"
  claim "the Job completes" job/render '{.status.succeeded}' '^2$'
  claim "both of its pods ran on the virtual node" pods \
    '{.items[?(@.metadata.labels.job-name=="render")].spec.nodeName}' '^liqo-west liqo-west$'
  run kubectl --context west get pods --namespace berth-lab-on-west -o wide

  say "West has 8 CPUs to give, but no node with 6."
  pod giant 6
  waits "the giant is not sent, and is told why" giant 'no single remote node'

  say "A Service can't reach another cluster, so a pod behind one stays at home."
  run kubectl create service clusterip shop --clusterip=None
  pod shop 3 'labels: {app: shop}'
  waits "the shop's pod waits at home, and is told why" shop 'Service shop selects it'

  say "Ending the peering drains the node, and removes what both sides had."
  run berth unpeer --consumer lab --provider west
  claim "the node has gone" node/liqo-west '{.metadata.name}' '^$'
}

show_reservations
show_bandwidth
show_profiles
show_offers
chapter "Every claim held. Stopping the clusters"

#!/usr/bin/env bash
# Makes two kind clusters, deploys Berth's image in one, runs the end-to-end suite, and deletes them.
#
# Usage: kind/e2e.sh BUILD_FOLDER
set -euo pipefail

build=$(realpath "$1")
cd "$(dirname "$0")/.."
readonly image=localhost/berth:dev

for program in docker kind; do
  command -v "$program" >/dev/null || { echo "e2e.sh: $program is not on the PATH" >&2 && exit 1; }
done
PATH=$(e2e/lab/assets.sh):$PATH

work=$(mktemp -d)
export KUBECONFIG=$work/consumer
created=()
clean_up() {
  ((${#created[@]} == 0)) || kind delete clusters "${created[@]}"
  rm -rf "$work"
}
trap clean_up EXIT

docker build --tag "$image" .
for role in consumer provider; do
  kind create cluster --config "kind/$role.yaml" --kubeconfig "$work/$role" --wait 5m
  created+=("berth-$role")
done
# Berth reaches the provider over Docker's network, not through the host's port.
kind get kubeconfig --internal --name berth-provider >"$work/peer"

kind load docker-image "$image" --name berth-consumer
hack/deploy.sh "$image"

# Tests count on every millicore of their simulated nodes, and on no other node taking pods.
kubectl label nodes --all lab.berth.dev/real=true
for daemon in $(kubectl get daemonsets --namespace=kube-system --output=name); do
  kubectl patch "$daemon" --namespace=kube-system \
    --patch='{"spec": {"template": {"spec": {"nodeSelector": {"lab.berth.dev/real": "true"}}}}}'
  kubectl rollout status "$daemon" --namespace=kube-system --timeout=5m
done
kubectl cordon --selector=lab.berth.dev/real

E2E_KUBECONFIG=$KUBECONFIG E2E_PEER_KUBECONFIG=$work/peer "$build/e2e_test"
"$build/berth" uninstall

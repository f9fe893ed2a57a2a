#!/usr/bin/env bash
# Schedules a pod in kubectl's cluster, using nothing of Berth but what is installed under PREFIX.
#
# Usage: e2e/package/schedule-a-pod.sh PREFIX
set -euo pipefail

PATH=$1/bin:$PATH
[[ -x $1/bin/berth && -x $1/bin/kubectl-berth ]]
kubectl berth --version | grep --extended-regexp '^berth [0-9]+\.[0-9]+\.[0-9]+$'

kubectl apply --kustomize "$1/share/berth/crds"
kubectl wait --for=condition=Established crd --all
kubectl create namespace berth-system
berth run --http-address=127.0.0.1:0 &
berth_pid=$!

kubectl run web --image=web --overrides='{"spec": {"schedulerName": "berth"}}'
kubectl wait --for=condition=PodScheduled pod/web --timeout=90s

kill "$berth_pid"
wait "$berth_pid"

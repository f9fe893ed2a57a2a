#!/usr/bin/env bash
# Joins a real kubelet and containerd to the cluster of $KUBECONFIG, then runs a command. It works
# only inside sandbox.sh, which also ends them.
#
# Usage: e2e/node/node.sh BERTH_BINARY COMMAND...
set -euo pipefail

: "${BERTH_SANDBOX_ADDRESS:?node.sh runs only inside sandbox.sh}"
here=$(dirname "$(realpath "$0")")
readonly here hack=$here/../../hack state=/run/lab

show_logs() { tail --lines=30 "$state"/*.log >&2; }

load_image() {
  ctr --namespace k8s.io images import --snapshotter native "$1" >/dev/null
}

# It stands in for the pause image, and for any workload.
pack_busybox() {
  install -D /bin/busybox "$state/busybox/bin/busybox"
  # On the image's PATH, where kubectl cp looks for the last two.
  mkdir -p "$state/busybox/usr/bin"
  for program in busybox tar test; do ln -s /bin/busybox "$state/busybox/usr/bin/$program"; done
  "$hack/pack-image.sh" "$state/busybox" localhost/busybox:lab "$state/busybox.tar" \
    /bin/busybox sleep inf
}

trap show_logs ERR
install -D --target-directory="$state/cni" "$here/pods.conflist"
install "$here/crun.sh" "$state/crun"
containerd --config "$here/containerd.toml" &>"$state/containerd.log" &

pack_busybox
"$hack/image.sh" "$1" localhost/berth:dev "$state/berth.tar"
load_image "$state/busybox.tar"
load_image "$state/berth.tar"

kubelet --config "$here/kubelet.yaml" --kubeconfig "$KUBECONFIG" \
  --node-ip "$BERTH_SANDBOX_ADDRESS" &>"$state/kubelet.log" &
kubectl wait --for=create "node/$HOSTNAME" --timeout=90s >/dev/null
kubectl wait --for=condition=Ready "node/$HOSTNAME" --timeout=90s >/dev/null

"${@:2}"

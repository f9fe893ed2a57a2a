#!/usr/bin/env bash
# Tests assets.sh against a mirror of the Kubernetes release on loopback. The mirror's programs
# are one-line scripts: what is tested is how they get here.
set -euo pipefail

assets=$(dirname "$(realpath "$0")")/assets.sh
work=$(mktemp -d)
trap 'kill "${mirror_pid:-}" 2>/dev/null; rm -rf "$work"' EXIT

fail() { echo "FAILED: $*" >&2; cat "$work/stderr" >&2; exit 1; }

# Publishes release $1 for every architecture that assets.sh renames, and for this machine's.
publish() {
  local architecture program folder
  for architecture in amd64 arm64 "$(uname -m)"; do
    folder=$work/mirror/v$1/bin/linux/$architecture
    mkdir -p "$folder"
    for program in kube-apiserver kube-controller-manager kube-scheduler kubectl kubelet; do
      printf '#!/bin/sh\necho %s %s\n' "$program" "$1" >"$folder/$program"
      sha256sum <"$folder/$program" | cut -d' ' -f1 >"$folder/$program.sha256"
    done
  done
}

start_mirror() {
  mkdir "$work/mirror"
  mkfifo "$work/banner"
  python3 -u -m http.server 0 --bind 127.0.0.1 --directory "$work/mirror" >"$work/banner" 2>/dev/null &
  mirror_pid=$!
  exec {banner}<"$work/banner"
  read -r _ _ _ _ _ mirror_port _ <&"$banner"
}

# Makes a PATH with etcd on it, and no conda.
make_path() {
  local tool
  mkdir "$work/path"
  for tool in bash chmod curl dirname flock ln mkdir rm sha256sum uname; do
    ln -s "$(command -v "$tool")" "$work/path"
  done
  printf '#!/bin/sh\necho etcd\n' >"$work/path/etcd"
  chmod +x "$work/path/etcd"
}

# Runs assets.sh for version $1, with any further variables.
run_assets() {
  env -i PATH="$work/path" XDG_CACHE_HOME="$work/cache" BERTH_KUBERNETES_VERSION="$1" \
    BERTH_KUBERNETES_RELEASE_URL="http://127.0.0.1:$mirror_port" "${@:2}" "$assets" 2>"$work/stderr"
}

expect_refusal() {
  if run_assets "${@:2}"; then fail "succeeded, but should have said '$1'"; fi
  grep -q "$1" "$work/stderr" || fail "did not say '$1'"
}

test_installs_a_release_and_then_needs_no_mirror() {
  local folder
  publish 1.0.0
  folder=$(run_assets 1.0.0) || fail "did not install"
  [[ $("$folder/kube-scheduler") == "kube-scheduler 1.0.0" ]] || fail "wrong kube-scheduler"
  [[ $("$folder/etcd") == etcd ]] || fail "wrong etcd"
  rm -r "$work/mirror/v1.0.0"
  [[ $(run_assets 1.0.0) == "$folder" ]] || fail "did not use the cache"
}

test_refuses_a_bad_checksum_and_recovers_once_the_mirror_does() {
  publish 1.0.1
  echo damaged | tee -a "$work"/mirror/v1.0.1/bin/linux/*/kubectl >/dev/null
  expect_refusal "kubectl has checksum" 1.0.1
  [[ ! -e $work/cache/berth/kubernetes-1.0.1/bin/kubectl ]] || fail "kept the damaged file"
  publish 1.0.1
  [[ $("$(run_assets 1.0.1)/kubectl") == "kubectl 1.0.1" ]] || fail "did not recover"
}

test_names_a_release_that_does_not_exist() {
  expect_refusal "cannot download .*/v1.0.2/" 1.0.2
}

test_refuses_what_is_not_a_version() {
  expect_refusal "must look like" latest
}

test_prefers_kubebuilder_assets_and_names_what_they_lack() {
  publish 1.0.3
  cp -r "$(run_assets 1.0.3)" "$work/own"
  [[ $(run_assets 1.0.3 KUBEBUILDER_ASSETS="$work/own") == "$work/own" ]] || fail "ignored them"
  rm "$work/own/kube-scheduler"
  expect_refusal "lacks: kube-scheduler" 1.0.3 KUBEBUILDER_ASSETS="$work/own"
}

start_mirror
make_path
for test in $(compgen -A function test_); do
  "$test"
  echo "ok: $test"
done

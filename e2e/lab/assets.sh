#!/usr/bin/env bash
# Prints the folder that holds etcd, kube-apiserver, kube-controller-manager, kube-scheduler, kubectl
# and the kubelet, and installs them first if need be. docs/lab.md describes the variables it reads.
set -euo pipefail

readonly version=${BERTH_KUBERNETES_VERSION:-1.34.3}
readonly release_url=${BERTH_KUBERNETES_RELEASE_URL:-https://dl.k8s.io/release}
readonly prefix=${XDG_CACHE_HOME:-$HOME/.cache}/berth/kubernetes-$version
readonly kubernetes_programs=(kube-apiserver kube-controller-manager kube-scheduler kubectl)

say() { echo "assets.sh: $*" >&2; }
fail() { say "$@"; exit 1; }

# Prints the programs that the folder $1 lacks, of those that all tests need and any others named.
missing_from() {
  local program missing=()
  for program in etcd "${kubernetes_programs[@]}" "${@:2}"; do
    [[ -x $1/$program ]] || missing+=("$program")
  done
  echo "${missing[*]}"
}

install_from_conda_forge() {
  local tool
  for tool in micromamba mamba conda; do
    command -v "$tool" >/dev/null || continue
    say "installing Kubernetes $version from conda-forge with $tool"
    rm -rf "$prefix"
    "$tool" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "kubernetes-server=$version" "kubernetes-client=$version" "kubernetes-node=$version" \
      etcd >&2 && return
    say "$tool could not install it"
  done
  return 1
}

release_architecture() {
  case $(uname -m) in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    *) uname -m ;;
  esac
}

# A program becomes executable only once its checksum matches, so a broken download never counts
# as installed.
download_verified() {
  local url=$1 file=$2 expected actual
  local curl=(curl --fail --silent --show-error --location --retry 3)
  expected=$("${curl[@]}" "$url.sha256") || fail "cannot download $url.sha256"
  "${curl[@]}" --output "$file" "$url" || fail "cannot download $url"
  actual=$(sha256sum <"$file")
  if [[ ${actual%% *} != "${expected%% *}" ]]; then
    rm "$file"
    fail "$url has checksum ${actual%% *}, but the release says ${expected%% *}"
  fi
  chmod +x "$file"
}

# Debian's etcd-server is unpacked, not installed: installing needs root and starts a service.
install_etcd() {
  local etcd
  if ! etcd=$(command -v etcd); then
    say "unpacking Debian's etcd-server"
    mkdir "$prefix/etcd"
    (cd "$prefix/etcd" && apt-get download etcd-server >&2 && dpkg-deb --extract ./*.deb .) ||
      fail "cannot get Debian's etcd-server; run apt-get update, or put etcd on the PATH"
    etcd=$prefix/etcd/usr/bin/etcd
  fi
  ln -s "$etcd" "$prefix/bin/etcd"
}

install_from_release() {
  local program
  say "downloading Kubernetes $version from $release_url"
  rm -rf "$prefix"
  mkdir -p "$prefix/bin"
  for program in "${kubernetes_programs[@]}" kubelet; do
    download_verified "$release_url/v$version/bin/linux/$(release_architecture)/$program" \
      "$prefix/bin/$program"
  done
  install_etcd
}

if [[ -n ${KUBEBUILDER_ASSETS:-} ]]; then
  lacking=$(missing_from "$KUBEBUILDER_ASSETS")
  [[ -z $lacking ]] || fail "KUBEBUILDER_ASSETS is $KUBEBUILDER_ASSETS, which lacks: $lacking"
  echo "$KUBEBUILDER_ASSETS"
  exit
fi

[[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]] ||
  fail "BERTH_KUBERNETES_VERSION is '$version', but must look like 1.34.3"

# Tests that start together install once.
mkdir -p "$(dirname "$prefix")"
exec {lock}>"$prefix.lock"
flock "$lock"

if [[ -n $(missing_from "$prefix/bin" kubelet) ]]; then
  install_from_conda_forge || install_from_release
fi
echo "$prefix/bin"

#!/usr/bin/env bash
# Prints the path of a program that Debian 12 lacks, or would start as a service. One that is not on
# the PATH is installed in the user's cache, without root.
#
# Usage: hack/find-tool.sh actionlint|helm|prometheus|promtool
# Exits with 77 if this machine can't get it, or with 1 if BERTH_SKIP_NOTHING is set.
set -euo pipefail

readonly program=$1 cache=${XDG_CACHE_HOME:-$HOME/.cache}/berth

from_conda_forge() {
  local tool
  for tool in micromamba mamba conda; do
    command -v "$tool" >/dev/null || continue
    rm -rf "$prefix"
    "$tool" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "$package" && return
  done
  return 1
}

from_debian() {
  local download=$prefix/download
  rm -rf "$prefix" && mkdir -p "$download" &&
    (cd "$download" && apt-get download --quiet=2 -o APT::Sandbox::User="$(id -un)" "$package") &&
    dpkg-deb --extract "$download"/*.deb "$download" &&
    mv "$download/usr/bin" "$prefix" && rm -rf "$download"
}

fetch() { if [[ $package == prometheus ]]; then from_debian; else from_conda_forge; fi; }

case $program in
  actionlint) package=actionlint ;;
  helm) package=kubernetes-helm ;;
  prometheus | promtool) package=prometheus ;;
  *)
    echo "find-tool.sh: there is no tool '$program'" >&2
    exit 2
    ;;
esac
readonly prefix=$cache/$package

command -v "$program" && exit
mkdir -p "$cache"
exec {lock}>"$prefix.lock"
flock "$lock"
if [[ -x $prefix/bin/$program ]] || fetch >&2; then
  echo "$prefix/bin/$program"
  exit
fi
echo "NOT CHECKED: all that needs $program. Install it, or for conda-forge's builds micromamba." >&2
[[ -z ${BERTH_SKIP_NOTHING:-} ]] || exit 1
exit 77

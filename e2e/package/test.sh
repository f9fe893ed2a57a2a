#!/usr/bin/env bash
# Installs Berth into a temporary folder, as a user would, and has that copy schedule a pod.
#
# Usage: e2e/package/test.sh deb|clone BUILD_FOLDER
#   deb     packs that build and installs the package
#   clone   clones the last commit and runs `make install` there, which compiles it all again
set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# dpkg gets a copy of its database, so it checks dependencies but records nothing on the machine.
install_from_deb() {
  command -v dpkg >/dev/null || { echo "Skipped: there is no dpkg." && exit 77; }
  cpack --config "$build/CPackConfig.cmake" -B packages
  mkdir -p dpkg/{info,updates} root
  cp /var/lib/dpkg/status dpkg
  PATH=$PATH:/usr/sbin:/sbin dpkg --admindir=dpkg --instdir=root --log=dpkg/log \
    --force-not-root --no-triggers --install packages/berth_*.deb 2>dpkg/errors ||
    { tail dpkg/errors >&2 && exit 1; }
}

install_from_clone() {
  git clone --quiet "file://$(git -C "$here" rev-parse --show-toplevel)" clone
  CCACHE_BASEDIR=$work/clone make -C clone install PREFIX="$work/root/usr"
  rm -rf clone
}

"install_from_$1"
"$build/berth-lab" run --nodes=1 --peer=false --berth=false -- \
  "$here/schedule-a-pod.sh" "$work/root/usr"

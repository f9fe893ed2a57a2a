#!/usr/bin/env bash
# Shows that the simulation's checks can fail. Each patch in bugs/ goes into a temporary copy of the
# core, and some seed must then fail the check that the patch names on its "Check:" line,
# in the play that its "Play:" line names, if that is not holds.
#
# Usage: plant-bugs.sh [BUILD_FOLDER [PATCH...]]
set -euo pipefail
cd "$(dirname "$0")/../.."

build=$(realpath "${1:-build}")
patches=("${@:2}")
((${#patches[@]} > 0)) || patches=(testing/simulation/bugs/*.patch)
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT

cmake --build "$build" --target berth-simulation >/dev/null
link=$(ninja -C "$build" -t commands berth-simulation | tail -n 1)

# The patched core comes before the libraries, so the linker never takes the real one.
build_with() {
  local source
  rm -rf "$copy/scheduler"
  cp -r scheduler "$copy"
  patch --quiet --directory="$copy" --strip=1 <"$1"
  for source in "$copy"/scheduler/{.,framework,ledger,queue,reservations,reservations/*}/*.cc; do
    [[ $source == *_test.cc ]] || echo "#include \"$source\""
  done >"$copy/core.cc"
  c++ -std=c++20 -I "$copy" -I . -c "$copy/core.cc" -o "$copy/core.o"
  (cd "$build" && bash -c "${link/-o berth-simulation/$copy/core.o -o $copy/simulation}")
}

status=0
for patch in "${patches[@]}"; do
  check=$(sed -n 's/^Check: //p' "$patch")
  play=$(sed -n 's/^Play: //p' "$patch")
  build_with "$patch"
  caught=$("$copy/simulation" "${play:-holds}" 1-2000 | grep -m 1 "^seed [0-9]*: $check:" || true)
  if [[ -z $caught ]]; then
    caught="NOT CAUGHT by \"$check\""
    status=1
  fi
  echo "$(basename "$patch" .patch): $caught"
done
exit "$status"

#!/usr/bin/env bash
# Builds examples/rack_power outside the checkout, against the installed package alone, and tests it.
#
# Usage: e2e/example/run.sh BUILD_FOLDER [COMPILER_FLAGS]
set -euo pipefail

build=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$build" --prefix "$work/usr" --component package >/dev/null
cp -r "$(dirname "$0")/../../examples/rack_power" "$work"
cmake -S "$work/rack_power" -B "$work/build" -G Ninja --log-level=WARNING \
  -DCMAKE_PREFIX_PATH="$work/usr" -DCMAKE_CXX_FLAGS="${2:-}"
cmake --build "$work/build"
BERTH_BINARY=$work/build/berth "$build/example_test"

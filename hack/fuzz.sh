#!/usr/bin/env bash
# Runs fuzzers one after the other, and stops at the first fault. What they find that is new is kept
# in BUILD_FOLDER/corpus for the next run.
#
# Usage: hack/fuzz.sh BUILD_FOLDER SECONDS_EACH [NAME...]   by default, every folder of fuzz/corpus
set -euo pipefail
cd "$(dirname "$0")/.."

build=$1 seconds=$2
shift 2
(($# > 0)) || set -- fuzz/corpus/*

for name in "${@##*/}"; do
  if [[ ! -d fuzz/corpus/$name ]]; then
    echo "fuzz.sh: there is no fuzzer '$name'; see fuzz/corpus" >&2
    exit 2
  fi
  mkdir -p "$build/corpus/$name"
  log=$build/$name.log
  if ! BERTH_FUZZ_TARGET=$name "$build/berth-fuzz" -max_total_time="$seconds" -max_len=4096 \
    -timeout=20 -dict="fuzz/dictionaries/$name.dict" -artifact_prefix="$build/$name-" \
    "$build/corpus/$name" "fuzz/corpus/$name" 2>"$log"; then
    tail -n 60 "$log" >&2
    echo "fuzz.sh: $name failed. Mend it, and add the input to fuzz/corpus/$name." >&2
    exit 1
  fi
  awk -v name="$name" '$2 == "DONE" { print name ": clean after", substr($1, 2), "inputs, which reached", $4, "edges" }' "$log"
done

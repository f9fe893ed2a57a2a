#!/usr/bin/env bash
# Checks that includes point one way, as docs/architecture.md draws them, and that the libraries
# which are slow to compile stay out of headers.
set -euo pipefail
cd "$(dirname "$0")/.."

status=0

# forbid WHY PATTERN PATHSPEC...: no product file there may include what matches.
forbid() {
  local why=$1 pattern=$2
  shift 2
  if git grep --untracked -nE "^#include [<\"]($pattern)" -- "$@" ':!*_test.cc' ':!*/testing.h' ':!testing'; then
    echo "^ $why" >&2
    status=1
  fi
}

forbid "base depends on nothing of ours" 'api/|kube/|scheduler/|controllers/|webhooks/' base
forbid "api depends only on base" 'kube/|scheduler/|controllers/|webhooks/' api
forbid "kube knows nothing of Berth's parts" 'scheduler/|controllers/|webhooks/' kube
forbid "value types have no JSON" 'api/codec/|nlohmann/' api ':!api/codec'
forbid "the scheduler builds no JSON" 'nlohmann/' scheduler
forbid "only the driver does I/O for the scheduler" 'kube/|spdlog/' \
  scheduler ':!scheduler/driver' ':!scheduler/config/extender_config.cc'

# The core may include only itself, so a new feature's folder is covered as soon as it is there.
core=(scheduler/framework scheduler/ledger scheduler/queue ':(glob)scheduler/*.h' ':(glob)scheduler/*.cc')
features=$(find scheduler -mindepth 1 -maxdepth 1 -type d -printf '%f\n' |
  grep -vxE 'framework|ledger|queue' | paste -sd '|')
forbid "the scheduler's core knows no feature" "scheduler/($features)/" "${core[@]}"
forbid "the scheduler's core knows no feature's kinds" \
  'api/(codec/)?(capacity_share|shield|gang|guard|hold_on_delete|off|reservation|storage|titus)' "${core[@]}"
forbid "only the registry knows of the volume plugins" 'scheduler/volumes/' \
  '*.h' '*.cc' ':!scheduler/volumes'
forbid "plugins don't know their configuration" 'scheduler/config/' \
  scheduler ':!scheduler/config' ':!scheduler/driver'
forbid "the driver is for controllers and cli" 'scheduler/driver/' \
  '*.h' '*.cc' ':!cli' ':!controllers' ':!scheduler/driver'
forbid "only cli uses controllers" 'controllers/' scheduler webhooks
forbid "only cli uses webhooks" 'webhooks/' scheduler controllers
forbid "the journal knows nothing of those who feed it" 'scheduler/|controllers/|webhooks/' journal
forbid "only the driver, controllers and cli use the journal" 'journal/' \
  base api kube webhooks scheduler ':!scheduler/driver'
forbid "those who feed the journal know only its sink" 'journal/([^s]|s[^i])' scheduler controllers
forbid "SQLite stays behind journal/database.h" 'sqlite3' '*.h' '*.cc' ':!journal/database.cc'
forbid "nothing depends on cli" 'cli/' '*.h' '*.cc' ':!cli'
forbid "the product doesn't depend on its tests" 'e2e/|fuzz/|testing/' '*.h' '*.cc' ':!e2e' ':!fuzz'
forbid "Beast and OpenSSL belong to kube/http" 'boost/beast|openssl/' '*.h' '*.cc' ':!kube/http'
forbid "Beast and JSON stay out of headers" 'boost/beast|nlohmann/json\.hpp|simdjson' '*.h'

# g++ 12 destroys such a temporary twice. A Target, which starts with its kind, has a constructor.
if git grep --untracked -nE 'co_await [^;]*[(,] *([A-Za-z:]*\{\.|\[[^]]*\] *[({])' -- '*.h' '*.cc'; then
  echo "^ name an aggregate or a lambda before passing it in a co_await expression" >&2
  status=1
fi
exit "$status"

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
  if git grep --untracked -nE "^#include [<\"]($pattern)" -- "$@" ':!*_test.cc' ':!*/testing/*'; then
    echo "^ $why" >&2
    status=1
  fi
}

forbid "base depends on nothing of ours" 'api/|kube/|scheduler/|controllers/|webhooks/' base
forbid "api depends only on base" 'kube/|scheduler/|controllers/|webhooks/' api
forbid "kube knows nothing of Berth's parts" 'scheduler/|controllers/|webhooks/' kube
forbid "value types and the scheduler's core have no JSON" 'api/codec/|nlohmann/' \
  api scheduler ':!api/codec' ':!scheduler/config' ':!scheduler/driver'
forbid "only the driver does I/O for the scheduler" 'kube/|spdlog/' scheduler ':!scheduler/driver'
forbid "the core doesn't know its configuration" 'scheduler/config/' \
  scheduler ':!scheduler/bench' ':!scheduler/config' ':!scheduler/driver' ':!scheduler/simulation'
forbid "only cli puts the driver together with others" 'scheduler/driver/' \
  '*.h' '*.cc' ':!cli' ':!scheduler/driver'
forbid "only cli uses controllers" 'controllers/' scheduler webhooks
forbid "only cli uses webhooks" 'webhooks/' scheduler controllers
forbid "the journal knows nothing of those who feed it" 'scheduler/|controllers/|webhooks/' journal
forbid "only the driver, controllers and cli use the journal" 'journal/' \
  base api kube webhooks scheduler ':!scheduler/driver'
forbid "those who feed the journal know only its sink" 'journal/([^s]|s[^i])' scheduler controllers
forbid "SQLite stays behind journal/database.h" 'sqlite3' '*.h' '*.cc' ':!journal/database.cc'
forbid "nothing depends on cli" 'cli/' '*.h' '*.cc' ':!cli'
forbid "the product doesn't depend on its tests" 'e2e/|fuzz/' '*.h' '*.cc' ':!e2e' ':!fuzz'
forbid "Beast and OpenSSL belong to kube/http" 'boost/beast|openssl/' '*.h' '*.cc' ':!kube/http'
forbid "Beast and JSON stay out of headers" 'boost/beast|nlohmann/json\.hpp|simdjson' '*.h'

# g++ 12 destroys such a temporary twice. A Target, which starts with its kind, has a constructor.
if git grep --untracked -nE 'co_await [^;]*[(,] *([A-Za-z:]*\{\.|\[[^]]*\] *[({])' -- '*.h' '*.cc'; then
  echo "^ name an aggregate or a lambda before passing it in a co_await expression" >&2
  status=1
fi
exit "$status"

name: kind

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  e2e:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
    - uses: actions/checkout@v4
    - uses: helm/kind-action@v1
      with:
        install_only: true
    # The suite is built on Debian 12, whose packages it needs, and drives the runner's Docker.
    - name: make e2e-kind
      run: |
        docker run --rm --network=host --workdir=/src --volume="$PWD:/src" \
          --volume=/var/run/docker.sock:/var/run/docker.sock \
          --volume="$(command -v docker):/usr/local/bin/docker:ro" \
          --volume="$(command -v kind):/usr/local/bin/kind:ro" \
          debian:12 bash -c 'hack/install-deps.sh build && make e2e-kind'

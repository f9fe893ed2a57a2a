#!/usr/bin/env bash
# Installs the Debian 12 packages that are missing from each named group. With all of them
# present, or on a system without dpkg, it changes nothing. Helm and Prometheus come through
# find-tool.sh, when a test or a linter first asks for them.
#
# Usage: hack/install-deps.sh build|lint|image|node|deb|test|fuzz...
set -euo pipefail

packages=()
for group in "$@"; do
  case $group in
    build)
      packages+=(
        ca-certificates ccache cmake curl g++ git make mold ninja-build openssl pkgconf
        libabsl-dev libbenchmark-dev libboost1.81-dev libboost-url1.81-dev libcli11-dev
        libexpected-dev libfmt-dev libgmock-dev libgtest-dev libmimalloc-dev libre2-dev
        libsimdjson-dev libspdlog-dev libsqlite3-dev libssl-dev libyaml-cpp-dev libyaml-dev
        nlohmann-json3-dev prometheus-cpp-dev tao-pegtl-dev tzdata
      )
      ;;
    lint) packages+=(clang-format-19 clang-tidy-19 shellcheck) ;;
    image) packages+=(ca-certificates umoci) ;;
    node)
      packages+=(busybox-static containernetworking-plugins crun iproute2 iptables umoci)
      # Docker brings a containerd of its own, which Debian's would displace.
      command -v containerd >/dev/null || packages+=(containerd)
      ;;
    deb) packages+=(dpkg-dev file) ;;
    test) packages+=(python3) ;;
    fuzz) packages+=(clang-19 libclang-rt-19-dev llvm-19) ;;
    *)
      echo "install-deps.sh: there is no group '$group'" >&2
      exit 2
      ;;
  esac
done

command -v dpkg-query >/dev/null || exit 0
missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) || true
  [[ $status == installed* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update --quiet=2
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install --yes --quiet=2 --no-install-recommends --no-remove "${missing[@]}" >/dev/null

#!/usr/bin/env bash
# Fills a folder with all that Berth's image holds: the binary, its libraries, the time zones and
# the CA roots. The Dockerfile and hack/image.sh both use it.
#
# Usage: hack/stage-image.sh BERTH_BINARY FOLDER
set -euo pipefail

binary=$1 root=$2
umask 022

install -D --strip "$binary" "$root/usr/bin/berth"
install -D --mode=644 "$(dirname "$0")/../LICENSE" "$root/usr/share/doc/berth/LICENSE"
ldd "$binary" | grep --only-matching '/[^ ]*' | while read -r library; do
  install -D "$library" "$root$library"
done

# Without the two copies that count leap seconds differently, and the machine's own zone.
tar --create --directory=/ --exclude=right --exclude=posix --exclude=localtime usr/share/zoneinfo |
  tar --extract --directory="$root"

install -D --mode=644 /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/ca-certificates.crt"
# Where Debian's OpenSSL looks for them.
mkdir -p "$root/usr/lib/ssl"
ln -s /etc/ssl/certs/ca-certificates.crt "$root/usr/lib/ssl/cert.pem"

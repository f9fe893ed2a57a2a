#!/usr/bin/env bash
# Packs a root folder into an OCI archive, whose entrypoint runs as an unprivileged user.
#
# Usage: hack/pack-image.sh FOLDER NAME:TAG ARCHIVE ENTRYPOINT...
set -euo pipefail

root=$1 name=$2 archive=$3
shift 3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
image=$work/layout:$name

tar --create --file "$work/layer.tar" --owner=0 --group=0 --numeric-owner --directory "$root" .
umoci init --layout "$work/layout"
umoci new --image "$image"
umoci raw add-layer --image "$image" "$work/layer.tar"
umoci config --image "$image" --config.user=65532:65532 --config.env=PATH=/usr/bin \
  "${@/#/--config.entrypoint=}"
umoci gc --layout "$work/layout"
tar --create --file "$archive" --directory "$work/layout" oci-layout index.json blobs

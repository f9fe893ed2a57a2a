#!/usr/bin/env bash
# Applies a folder of config/ to kubectl's current cluster, changing only the image's name and the
# namespace, and waits for the rollout.
#
# Usage: hack/deploy.sh IMAGE [CONFIG [NAMESPACE]]   which are `default` and `berth-system` unless given
set -euo pipefail

fail() { echo "deploy.sh: $*" >&2; exit 1; }

image=${1:-}
config=$(dirname "$(realpath "$0")")/../config/${2:-default}
namespace=${3:-berth-system}
[[ -n $image ]] || fail "name the image, as in: make deploy IMG=localhost/berth:dev"
[[ -f $config/kustomization.yaml ]] || fail "there is no config/${2:-default}/kustomization.yaml"

overlay=$(mktemp -d)
trap 'rm -rf "$overlay"' EXIT
# Kustomize refuses an absolute path, so this one climbs to the root first.
cat >"$overlay/kustomization.yaml" <<END
resources: ["$(realpath "$overlay" | sed -E 's|/[^/]+|../|g')${config#/}"]
images: [{name: berth, newName: "$image"}]
namespace: "$namespace"
END

# Applying our schema over another's would make the API server drop the fields of its objects.
manifests=$(kubectl kustomize "$overlay")
foreign=$(kubectl get crd --selector='app.kubernetes.io/name!=berth' --output=name)
for crd in $foreign; do
  if grep --quiet --line-regexp --fixed-strings "  name: ${crd#*/}" <<<"$manifests"; then
    fail "the CustomResourceDefinition ${crd#*/} is not Berth's, and was left alone." \
      "If it is Liqo's, deploy with CONFIG=reservations-only."
  fi
done

# A second Berth would take the first one's rights and webhooks, and strand its shields.
present=$(kubectl get clusterrolebinding/berth --ignore-not-found --output='jsonpath={.subjects[0].namespace}')
[[ ${present:-$namespace} == "$namespace" ]] ||
  fail "Berth is installed in $present, not $namespace: give NAMESPACE=$present, or uninstall it first"

# The namespace gets restricted Pod Security and a quota, which would stop other people's pods.
if [[ -z $present ]]; then
  others=$(kubectl get pods --namespace="$namespace" --output=name \
    --selector='app.kubernetes.io/name!=berth,!berth.dev/shield')
  [[ -z $others && $namespace != kube-* && $namespace != default ]] ||
    fail "the namespace $namespace is not Berth's alone; choose another"
fi

await() { kubectl rollout status "deployment/$1" --namespace="$namespace" --timeout=5m; }

# Where each replica is a Deployment, the second is Ready, with all history, before the first stops.
if grep --quiet --line-regexp '  name: berth-2' <<<"$manifests"; then
  kubectl apply --kustomize "$overlay" --selector='berth.dev/replica!=1'
  await berth-2
fi
kubectl apply --kustomize "$overlay"
await berth

# Berth, and an admission check by which Kueue asks it for room. Kueue's CRDs must be installed.
# crd.yaml and the samples are not part of it: see docs/kueue.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
- pairs:
    app.kubernetes.io/name: berth
    berth.dev/install: "true"
resources:
- ../default
- admission-check.yaml

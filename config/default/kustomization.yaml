apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
- pairs:
    app.kubernetes.io/name: berth
resources:
- ../../crds
- namespace.yaml
- rbac.yaml
- rbac-offers.yaml
- rbac-users.yaml
- shields.yaml
- deployment.yaml
- webhook.yaml

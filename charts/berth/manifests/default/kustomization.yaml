apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
- pairs:
    app.kubernetes.io/name: berth
    # What `berth uninstall` goes by, since anybody's application may be called berth.
    berth.dev/install: "true"
resources:
- ../../crds
- namespace.yaml
- quota.yaml
- rbac.yaml
- rbac-definitions.yaml
- rbac-gangs.yaml
- rbac-journal.yaml
- rbac-offers.yaml
- rbac-plugins.yaml
- rbac-users.yaml
- shields.yaml
- privileges.yaml
- devices.yaml
- flow-schemas.yaml
- deployment.yaml
- webhook.yaml
configurations:
- kustomizeconfig.yaml

# Berth without offers. It can then neither write Nodes nor read Secrets outside its namespace,
# and can share a cluster with Liqo.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../default
patches:
- target: {kind: Deployment, name: berth}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --offers=false}
- target: {kind: ValidatingWebhookConfiguration, name: berth}
  patch: |
    - {op: test, path: /webhooks/0/rules/1/apiGroups, value: [sharing.liqo.io]}
    - {op: remove, path: /webhooks/0/rules/1}
- target: {kind: MutatingWebhookConfiguration, name: berth}
  patch: |
    apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: berth}
    webhooks:
    - {name: offload.berth.dev, $patch: delete}
    - {name: offload.liqo.berth.dev, $patch: delete}
- target: {name: 'berth-offers|(capacityshares|offerpolicies)\.berth\.dev|.*\.sharing\.liqo\.io'}
  patch: |
    $patch: delete
    kind: Any
    metadata: {name: any}

# Berth with a kubelet certificate that the cluster signed, for an API server that has
# --kubelet-certificate-authority. Berth approves its own requests: see docs/streams.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
- pairs:
    app.kubernetes.io/name: berth
    berth.dev/install: "true"
resources:
- ../default
- approver.yaml
patches:
- target: {kind: Deployment, name: berth}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --kubelet-signer=kubernetes.io/kubelet-serving}
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --approve-kubelet-certificate}

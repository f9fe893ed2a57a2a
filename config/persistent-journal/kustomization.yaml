# Berth with a journal that outlives its pods, on a volume of the default StorageClass.
# SQLite can't share a file between nodes, and shields need the Deployment `berth` as their owner,
# which rules out a StatefulSet. So there is one replica, and it stops before the next starts.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../default
- claim.yaml
patches:
- target: {kind: Deployment, name: berth}
  patch: |
    - {op: replace, path: /spec/replicas, value: 1}
    - {op: replace, path: /spec/strategy, value: {type: Recreate}}
    - {op: add, path: /spec/template/spec/securityContext/fsGroup, value: 65532}
    - {op: test, path: /spec/template/spec/volumes/0/name, value: journal}
    - op: replace
      path: /spec/template/spec/volumes/0
      value: {name: journal, persistentVolumeClaim: {claimName: berth-journal}}

# Berth with a journal that outlives its pods: each replica has a volume of the default
# StorageClass. The pods of one Deployment would share a claim, and shields need the Deployment
# `berth` as their owner, which rules out a StatefulSet. So each replica is a Deployment, whose pod
# lets go of the volume before the next starts. hack/deploy.sh updates one after the other.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../default
- claim.yaml
- second-replica.yaml
patches:
- target: {kind: Deployment, name: berth}
  patch: |
    - {op: add, path: /metadata/labels/berth.dev~1replica, value: "1"}
    - {op: replace, path: /spec/replicas, value: 1}
    - {op: replace, path: /spec/strategy, value: {type: Recreate}}
    - {op: add, path: /spec/template/spec/securityContext/fsGroup, value: 65532}
    - {op: test, path: /spec/template/spec/volumes/0/name, value: journal}
    - op: replace
      path: /spec/template/spec/volumes/0
      value: {name: journal, persistentVolumeClaim: {claimName: berth-journal}}
replacements:
- source: {kind: Deployment, name: berth, fieldPath: spec.template.spec}
  targets:
  - select: {kind: Deployment, name: berth-2}
    fieldPaths: [spec.template.spec]
- source: {kind: PersistentVolumeClaim, name: berth-journal-2}
  targets:
  - select: {kind: Deployment, name: berth-2}
    fieldPaths: [spec.template.spec.volumes.0.persistentVolumeClaim.claimName]

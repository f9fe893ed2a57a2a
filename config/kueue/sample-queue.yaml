# A queue whose jobs start only once Berth holds room for all their pods.
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: any-node
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: batch
spec:
  namespaceSelector: {}
  admissionChecksStrategy:
    admissionChecks:
    - name: berth
  resourceGroups:
  - coveredResources: [cpu]
    flavors:
    - name: any-node
      resources:
      - {name: cpu, nominalQuota: 8}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: batch
spec:
  clusterQueue: batch

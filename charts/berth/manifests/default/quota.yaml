# On GKE and wherever else critical priority is limited, a namespace needs a quota to use it.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: berth-critical
  namespace: berth-system
spec:
  hard: {pods: "100"}
  scopeSelector:
    matchExpressions:
    - {scopeName: PriorityClass, operator: In, values: [system-cluster-critical]}

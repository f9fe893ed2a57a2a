apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-gangs
rules:
# Report on scheduler-plugins' PodGroups. Volcano's are only read.
- apiGroups: [scheduling.x-k8s.io]
  resources: [podgroups]
  verbs: [list, watch]
- apiGroups: [scheduling.x-k8s.io]
  resources: [podgroups/status]
  verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-gangs
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-gangs}
subjects:
- {kind: ServiceAccount, name: berth, namespace: berth-system}

apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-definitions
rules:
# Notice at once when another project's kind is installed. Plugins may watch any kind.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-definitions
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-definitions}
subjects:
- {kind: ServiceAccount, name: berth, namespace: berth-system}

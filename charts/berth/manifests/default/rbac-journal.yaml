apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: berth-journal
  namespace: berth-system
rules:
# Create the Secrets below. RBAC cannot limit a create to one name.
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
# Tell those who may read the journal where the leader is, and its key.
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [berth-journal]
  verbs: [patch]
# Find the other replicas, to copy their journals.
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [berth-journal-replicas]
  verbs: [list, watch, patch]
- apiGroups: [""]
  resources: [pods]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: berth-journal
  namespace: berth-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-journal}
subjects:
- {kind: ServiceAccount, name: berth, namespace: berth-system}

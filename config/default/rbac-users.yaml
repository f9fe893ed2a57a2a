# For an admin to bind. They are not part of the stock `view` and `edit` roles, because a
# Reservation takes room from everyone.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-reservation-viewer
rules:
- apiGroups: [berth.dev]
  resources: [reservations]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-reservation-editor
rules:
- apiGroups: [berth.dev]
  resources: [reservations]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [berth.dev]
  resources: [reservations/scale]
  verbs: [get, update, patch]
---
# For `berth history` and `berth usage`. The journal names the pods of every namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: berth-journal-reader
  namespace: berth-system
rules:
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [berth-journal]
  verbs: [get]
- apiGroups: [""]
  resources: [pods/proxy]
  verbs: [create]

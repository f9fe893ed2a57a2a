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

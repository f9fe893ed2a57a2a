# Berth makes holds on delete for people who have only the stock roles, so `view` lets one see
# Reservations and `edit` lets one end them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-reservation-viewer
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [berth.dev]
  resources: [reservations, reservationschedules]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-reservation-deleter
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [berth.dev]
  resources: [reservations, reservationschedules]
  verbs: [delete]
---
# For an admin to bind. It is not part of `edit`, because a Reservation takes room from everyone.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-reservation-editor
rules:
- apiGroups: [berth.dev]
  resources: [reservations, reservationschedules]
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

apiVersion: v1
kind: ServiceAccount
metadata:
  name: berth
  namespace: berth-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth
rules:
# Count every pod, and read one back when the outcome of its binding is unknown.
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch]
# Place pods.
- apiGroups: [""]
  resources: [pods/binding]
  verbs: [create]
# Say why a pod is pending.
- apiGroups: [""]
  resources: [pods/status]
  verbs: [patch]
# Know what there is to place pods on.
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
# Follow a pod to the Deployment that a Reservation names as its owner.
- apiGroups: [apps]
  resources: [replicasets]
  verbs: [list, watch]
# Likewise to a CronJob.
- apiGroups: [batch]
  resources: [jobs]
  verbs: [list, watch]
# Read what to hold and how to schedule.
- apiGroups: [berth.dev]
  resources: [reservations, schedulerprofiles]
  verbs: [get, list, watch]
# Store slots and report on profiles.
- apiGroups: [berth.dev]
  resources: [reservations/status, schedulerprofiles/status]
  verbs: [update, patch]
# Record Events, and count their repeats.
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create, patch]
# Tell the API server which certificate authority signs Berth's webhook.
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [berth]
  verbs: [get, list, watch, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth}
subjects:
- {kind: ServiceAccount, name: berth, namespace: berth-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: berth
  namespace: berth-system
rules:
# Create the Lease below. RBAC cannot limit a create to one name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
# Elect a leader.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [berth]
  verbs: [get, update]
# Create the Secret below.
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
# Share the webhook's certificates between replicas, and rotate them.
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [berth-webhook-tls]
  verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: berth
  namespace: berth-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth}
subjects:
- {kind: ServiceAccount, name: berth, namespace: berth-system}

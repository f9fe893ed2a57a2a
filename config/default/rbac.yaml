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
# Count every pod, read one back when the outcome of its binding is unknown, and preempt: annotate
# a victim and delete it. The same keeps a pod's end current, and evicts it in time for that.
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, patch, delete]
# Place pods.
- apiGroups: [""]
  resources: [pods/binding]
  verbs: [create]
# Allocate devices.
- apiGroups: [resource.k8s.io]
  resources: [resourceclaims/status]
  verbs: [patch]
# Say why a pod is pending or preempted.
- apiGroups: [""]
  resources: [pods/status]
  verbs: [patch]
# Note there whether the API server gives pods tolerations for their extended resources.
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  resourceNames: [berth-shield]
  verbs: [patch]
# Let Karpenter replace the nodes that have drifted.
- apiGroups: [karpenter.sh]
  resources: [nodeclaims]
  verbs: [list, watch]
# Know what there is to place pods on.
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
# Read what to hold and how to schedule.
- apiGroups: [berth.dev]
  resources: [reservations, reservationschedules, schedulerprofiles]
  verbs: [get, list, watch]
# Keep a deleted pod's room, make a schedule's windows and a request's group, and tidy up afterwards.
- apiGroups: [berth.dev]
  resources: [reservations]
  verbs: [create, patch, delete]
# Store slots, and report on schedules and profiles.
- apiGroups: [berth.dev]
  resources: [reservations/status, reservationschedules/status, schedulerprofiles/status]
  verbs: [update, patch]
# Serve ProvisioningRequests, if the cluster has that kind.
- apiGroups: [autoscaling.x-k8s.io]
  resources: [provisioningrequests]
  verbs: [list, watch]
- apiGroups: [autoscaling.x-k8s.io]
  resources: [provisioningrequests/status]
  verbs: [patch]
# Record Events, and count their repeats.
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create, patch]
# Tell the API server which certificate authority signs Berth's webhooks, and when to call the
# guard.
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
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
# Create shields and markers.
- apiGroups: [""]
  resources: [pods]
  verbs: [create]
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

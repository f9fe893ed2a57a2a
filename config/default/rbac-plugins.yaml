# Printed by `berth plugins -o rbac`, from what the plugins watch and patch.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-plugins
  labels: {app.kubernetes.io/name: berth, berth.dev/install: "true"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-plugins}
subjects:
- {kind: ServiceAccount, name: berth, namespace: berth-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-plugins
  labels: {app.kubernetes.io/name: berth, berth.dev/install: "true"}
rules:
- apiGroups: [""]
  resources: [limitranges, namespaces, persistentvolumeclaims, persistentvolumes, podtemplates, replicationcontrollers, resourcequotas, services]
  verbs: [list, watch]
- apiGroups: ["apps"]
  resources: [daemonsets, deployments, replicasets, statefulsets]
  verbs: [list, watch]
- apiGroups: ["batch"]
  resources: [cronjobs, jobs]
  verbs: [list, watch]
- apiGroups: ["berth.dev"]
  resources: [reservationpolicies]
  verbs: [list, watch]
- apiGroups: ["networking.k8s.io"]
  resources: [networkpolicies]
  verbs: [list, watch]
- apiGroups: ["node.k8s.io"]
  resources: [runtimeclasses]
  verbs: [list, watch]
- apiGroups: ["policy"]
  resources: [poddisruptionbudgets]
  verbs: [list, watch]
- apiGroups: ["resource.k8s.io"]
  resources: [deviceclasses, resourceclaims, resourceclaimtemplates, resourceslices]
  verbs: [list, watch]
- apiGroups: ["scheduling.k8s.io"]
  resources: [priorityclasses]
  verbs: [list, watch]
- apiGroups: ["scheduling.volcano.sh"]
  resources: [podgroups]
  verbs: [list, watch]
- apiGroups: ["scheduling.x-k8s.io"]
  resources: [podgroups]
  verbs: [list, watch]
- apiGroups: ["storage.k8s.io"]
  resources: [csidrivers, csinodes, csistoragecapacities, storageclasses, volumeattachments]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [persistentvolumeclaims, persistentvolumes]
  verbs: [patch]
- apiGroups: ["resource.k8s.io"]
  resources: [resourceclaims]
  verbs: [patch]

# What `berth peer --percentage 100` of that release applied: the provider's objects, then the
# consumer's. The words in capitals are the test's to fill in. The token Secrets had random names.
apiVersion: v1
kind: Namespace
metadata:
  name: berth-home-on-PROVIDER
  labels: {app.kubernetes.io/name: berth, berth.dev/install: peer, pod-security.kubernetes.io/enforce: baseline}
  annotations: {berth.dev/peering: IDENTITY}
---
apiVersion: v1
kind: LimitRange
metadata: {name: berth-share, labels: {app.kubernetes.io/name: berth, berth.dev/install: peer}}
spec: {limits: [{type: Container, defaultRequest: {cpu: "0", memory: "0"}}]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: berth-share, labels: {app.kubernetes.io/name: berth, berth.dev/install: peer}}
spec: {hard: {pods: "440", requests.cpu: "16", requests.memory: 64Gi}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: berth-priority, labels: {app.kubernetes.io/name: berth, berth.dev/install: peer}}
spec:
  hard: {pods: "0"}
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: berth-peer, labels: {app.kubernetes.io/name: berth, berth.dev/install: peer}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: berth-peer, labels: {app.kubernetes.io/name: berth, berth.dev/install: peer}}
rules:
- {apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, patch, delete]}
- {apiGroups: [""], resources: [pods/log], verbs: [get]}
- {apiGroups: [""], resources: [configmaps, secrets], verbs: [create, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: berth-peer, labels: {app.kubernetes.io/name: berth, berth.dev/install: peer}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-peer}
subjects: [{kind: ServiceAccount, name: berth-peer, namespace: berth-home-on-PROVIDER}]
---
apiVersion: v1
kind: Secret
metadata:
  name: berth-peer-token-old
  labels: {berth.dev/peer-token: "true"}
  annotations: {kubernetes.io/service-account.name: berth-peer}
type: kubernetes.io/service-account-token
---
apiVersion: berth.dev/v1alpha1
kind: CapacityShare
metadata: {name: home-on-PROVIDER, labels: {app.kubernetes.io/name: berth, berth.dev/install: peer}}
spec:
  clusterId: PROVIDER
  kubeConfigRef: {name: home-on-PROVIDER}
  namespace: berth-home-on-PROVIDER
  percentage: 100
# At the consumer
apiVersion: v1
kind: Namespace
metadata:
  name: berth-peer-PROVIDER
  labels: {app.kubernetes.io/name: berth, berth.dev/install: peer}
  annotations: {berth.dev/peering: IDENTITY}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: berth-peer, labels: {app.kubernetes.io/name: berth, berth.dev/install: peer}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: berth-peer, labels: {app.kubernetes.io/name: berth, berth.dev/install: peer}}
rules:
- apiGroups: [sharing.liqo.io]
  resources: [resourceoffers]
  resourceNames: [PROVIDER]
  verbs: [get, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: berth-peer, labels: {app.kubernetes.io/name: berth, berth.dev/install: peer}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-peer}
subjects: [{kind: ServiceAccount, name: berth-peer, namespace: berth-peer-PROVIDER}]
---
apiVersion: v1
kind: Secret
metadata:
  name: berth-peer-token-old
  labels: {berth.dev/peer-token: "true"}
  annotations: {kubernetes.io/service-account.name: berth-peer}
type: kubernetes.io/service-account-token

# Berth approves only its own requests, but these rights could certify any node's address.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-kubelet-approver
rules:
- apiGroups: [certificates.k8s.io]
  resources: [signers]
  resourceNames: [kubernetes.io/kubelet-serving]
  verbs: [approve]
- apiGroups: [certificates.k8s.io]
  resources: [certificatesigningrequests/approval]
  verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-kubelet-approver
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-kubelet-approver}
subjects:
- {kind: ServiceAccount, name: berth, namespace: berth-system}

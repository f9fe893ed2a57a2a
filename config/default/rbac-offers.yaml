# What only offers need. config/reservations-only leaves it out.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-offers
rules:
# Read offers, and keep a finalizer on those that have a node.
- apiGroups: [sharing.liqo.io]
  resources: [advertisements, resourceoffers]
  verbs: [list, watch, patch]
# Check that ResourceOffer is not a later Liqo's kind of the same name.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [resourceoffers.sharing.liqo.io]
  verbs: [get]
# Give the verdict.
- apiGroups: [sharing.liqo.io]
  resources: [advertisements/status, resourceoffers/status]
  verbs: [update]
# Read the rules for the verdict.
- apiGroups: [berth.dev]
  resources: [offerpolicies]
  verbs: [list, watch]
# Say whether those rules are in force.
- apiGroups: [berth.dev]
  resources: [offerpolicies/status]
  verbs: [update]
# Read what to offer, and keep a finalizer on it until the offer is withdrawn.
- apiGroups: [berth.dev]
  resources: [capacityshares]
  verbs: [list, watch, patch]
# Say what is on offer.
- apiGroups: [berth.dev]
  resources: [capacityshares/status]
  verbs: [update]
# Read peers' kubeconfigs, what an offloaded pod mounts, and the authority that signs clients'
# certificates. Berth can list or watch neither kind.
- apiGroups: [""]
  resources: [configmaps, secrets]
  verbs: [get]
# Ask whether a caller may use the logs, streams or metrics of a virtual node.
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
# Ask whose token a scraper of those metrics has sent.
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
# With --kubelet-signer, ask for the certificate of virtual nodes. Approving is another right.
- apiGroups: [certificates.k8s.io]
  resources: [certificatesigningrequests]
  verbs: [create, get]
# Create, label, cordon and remove virtual nodes.
- apiGroups: [""]
  resources: [nodes]
  verbs: [get, create, patch, delete]
# Report their capacity and readiness.
- apiGroups: [""]
  resources: [nodes/status]
  verbs: [patch]
# Send their heartbeats. The policy below keeps this to kube-node-lease.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create, patch, delete]
# Drain a virtual node within its pods' disruption budgets.
- apiGroups: [""]
  resources: [pods/eviction]
  verbs: [create]
# Finish that drain, and remove a pod whose twin has gone, as a kubelet would.
- apiGroups: [""]
  resources: [pods]
  verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-offers
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-offers}
subjects:
- {kind: ServiceAccount, name: berth, namespace: berth-system}
---
# A Role in kube-node-lease would be simpler, but kustomize's `namespace:` would move it away. Berth
# is known as in webhook.yaml.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: berth-offers
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [coordination.k8s.io], apiVersions: ["*"], resources: [leases], operations: [CREATE, UPDATE, DELETE]}
    namespaceSelector:
      matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-node-lease]}
  matchConditions:
  - name: by-berth-outside-its-namespace
    expression: >-
      request.userInfo.username.matches('^system:serviceaccount:[^:]+:berth$') &&
      request.userInfo.username != 'system:serviceaccount:' + request.namespace + ':berth'
  validations:
  # The first check is for an admin who has given Berth another --namespace, and a Role there.
  - expression: >-
      authorizer.group('coordination.k8s.io').resource('leases').namespace(request.namespace).name('berth').check('update').allowed() ||
      !authorizer.group('berth.dev').resource('reservations').subresource('status').check('update').allowed()
    message: Berth may write Leases only in kube-node-lease and in its own namespace
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: berth-offers
spec: {policyName: berth-offers, validationActions: [Deny]}

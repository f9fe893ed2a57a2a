# Keeps held devices from other schedulers while Berth is down, also between the release of its own
# claim and the allocation of an owner's. Berth lists them in the ConfigMap, as DRIVER_POOL_DEVICE.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: berth-held-devices
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
    - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceclaims/status], operations: [UPDATE]}
  matchConditions:
  - name: newly-allocated
    expression: object.?status.?allocation.hasValue() && !oldObject.?status.?allocation.hasValue()
  validations:
  - expression: |-
      !has(params.data) ||
      object.status.allocation.?devices.?results.orValue([]).all(it, it.?adminAccess.orValue(false) ||
        !((it.driver + '_' + it.pool.replace('/', '_') + '_' + it.device) in params.data)) ||
      (request.userInfo.username.matches('^system:serviceaccount:[^:]+:berth$') &&
        authorizer.group('berth.dev').resource('reservations').subresource('status').check('update').allowed())
    message: a device of this allocation is held by a Reservation
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: berth-held-devices
spec:
  policyName: berth-held-devices
  paramRef: {name: berth-held-devices, namespace: berth-system, parameterNotFoundAction: Allow}
  validationActions: [Deny]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: berth-devices
  namespace: berth-system
rules:
# Give each held device a claim, so that other schedulers see it taken.
- apiGroups: [resource.k8s.io]
  resources: [resourceclaims]
  verbs: [create, delete]
# List them for the policy above.
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [berth-held-devices]
  verbs: [create, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: berth-devices
  namespace: berth-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-devices}
subjects:
- {kind: ServiceAccount, name: berth, namespace: berth-system}

# Two things rank above all that tenants have, and so are Berth's alone: the class of its shields,
# and a hold on delete. Whoever may write a Reservation's status could do as much, and is let through.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: berth-shield-class
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  matchConditions:
  - name: of-the-shields-class
    expression: object.spec.?priorityClassName.orValue('') == 'berth-shield'
  validations:
  - expression: >-
      authorizer.group('berth.dev').resource('reservations').subresource('status').check('update').allowed()
    message: "spec.priorityClassName: berth-shield is only for Berth's shields"
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: berth-shield-class
spec: {policyName: berth-shield-class, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: berth-hold-on-delete
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [berth.dev], apiVersions: ["*"], resources: [reservations], operations: [CREATE, UPDATE]}
  matchConditions:
  - name: makes-or-enlarges-a-hold-on-delete
    expression: >-
      has(object.spec.replaces) &&
      (oldObject == null || object.spec.resources != oldObject.spec.resources)
  validations:
  - expression: >-
      authorizer.group('berth.dev').resource('reservations').subresource('status').check('update').allowed()
    message: "spec.replaces: only Berth makes or resizes a hold on delete; annotate the pod with berth.dev/hold"
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: berth-hold-on-delete
spec: {policyName: berth-hold-on-delete, validationActions: [Deny]}
---
# A pod that could edit these would outstay its window, or pass for the owner of what it borrows.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: berth-pod-terms
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
  matchConditions:
  - name: changes-the-terms-of-a-bound-pod
    expression: |-
      oldObject == null ?
      object.spec.?nodeName.orValue('') != '' &&
      object.metadata.?annotations[?'berth.dev/borrowed'].orValue('') != '' :
      oldObject.spec.?nodeName.orValue('') != '' &&
      ['berth.dev/ends-at', 'berth.dev/borrowed', 'berth.dev/claimed'].exists(key,
        object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key])
  validations:
  - expression: >-
      authorizer.group('berth.dev').resource('reservations').subresource('status').check('update').allowed()
    message: >-
      metadata.annotations: only Berth changes berth.dev/ends-at, berth.dev/borrowed and
      berth.dev/claimed of a pod that has a node
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: berth-pod-terms
spec: {policyName: berth-pod-terms, validationActions: [Deny]}

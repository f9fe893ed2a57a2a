apiVersion: v1
kind: Service
metadata:
  name: berth-webhook
  namespace: berth-system
spec:
  selector:
    app.kubernetes.io/name: berth
  ports:
  - {name: webhook, port: 443, targetPort: webhook}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: berth
webhooks:
- name: validate.berth.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  timeoutSeconds: 10
  # Berth makes its own certificates and fills in caBundle.
  clientConfig:
    service: {name: berth-webhook, namespace: berth-system, path: /validate}
    # Takes back the URL that `berth run --webhook-url` may have set.
    url: null
  rules:
  - apiGroups: [berth.dev]
    apiVersions: [v1alpha1]
    resources: [capacityshares, offerpolicies, reservationpolicies, reservations, reservationschedules, schedulerprofiles]
    operations: [CREATE, UPDATE]
  - apiGroups: [sharing.liqo.io]
    apiVersions: [v1alpha1]
    resources: [advertisements, resourceoffers]
    operations: [CREATE, UPDATE]
  matchConditions:
  # So that a finalizer can be removed while Berth is down. Only a change of spec moves the generation.
  - name: new-or-changed-spec
    expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation
# Pods fail open, so that no pod ever waits for Berth.
- name: validate.pods.berth.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 3
  clientConfig:
    service: {name: berth-webhook, namespace: berth-system, path: /validate}
    url: null
  rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
  namespaceSelector:
    matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, berth-system]}
  matchConditions:
  # Labels too, to warn of a bandwidth that was put there by mistake.
  - name: has-a-key-that-berth-reads
    expression: |-
      object.metadata.?annotations.orValue({}).exists(key, key.matches(
        r'^(berth\.dev/|godel\.bytedance\.com/reservation|[^/]*\.netflix\.com(/|$))')) ||
      [object.metadata.?annotations.orValue({}), object.metadata.?labels.orValue({})].exists(keys,
        keys.exists(key, key.matches(
          r'^(kubernetes\.io|berth\.dev|etri\.io)/(e|in)gress-(bandwidth|request|bw-)'))) ||
      object.metadata.?labels.orValue({}).exists(key,
        key.startsWith('pod-group.scheduling.sigs.k8s.io/'))
  - name: new-or-changed-keys
    expression: |-
      oldObject == null ||
      object.metadata.?annotations.orValue({}) != oldObject.metadata.?annotations.orValue({}) ||
      object.metadata.?labels.orValue({}) != oldObject.metadata.?labels.orValue({})
# The guard keeps other schedulers out of held room. Its hooks have no rules here: Berth adds those
# while anything is held.
- name: guard.berth.dev
  admissionReviewVersions: [v1]
  sideEffects: NoneOnDryRun
  failurePolicy: Ignore
  timeoutSeconds: 1
  clientConfig:
    service: {name: berth-webhook, namespace: berth-system, path: /guard}
    url: null
  matchConditions:
  # Kustomize can't put a namespace into an expression, so Berth is known by its account's name and
  # by a right that no tenant has.
  - name: not-by-berth
    expression: |-
      !(request.userInfo.username.matches('^system:serviceaccount:[^:]+:berth$') &&
        authorizer.group('berth.dev').resource('reservations').subresource('status').check('update').allowed())
- name: guard.victims.berth.dev
  admissionReviewVersions: [v1]
  sideEffects: NoneOnDryRun
  failurePolicy: Ignore
  timeoutSeconds: 1
  clientConfig:
    service: {name: berth-webhook, namespace: berth-system, path: /guard}
    url: null
  matchConditions:
  - name: newly-a-victim-of-another-scheduler
    expression: |-
      [object, oldObject].map(pod, pod.status.?conditions.orValue([]).exists(it,
        it.?reason.orValue('') == 'PreemptionByScheduler' && it.status == 'True')) == [true, false] &&
      !(request.userInfo.username.matches('^system:serviceaccount:[^:]+:berth$') &&
        authorizer.group('berth.dev').resource('reservations').subresource('status').check('update').allowed())
- name: guard.devices.berth.dev
  admissionReviewVersions: [v1]
  sideEffects: NoneOnDryRun
  failurePolicy: Ignore
  timeoutSeconds: 1
  clientConfig:
    service: {name: berth-webhook, namespace: berth-system, path: /guard}
    url: null
  matchConditions:
  - name: newly-allocated-by-another-scheduler
    expression: |-
      object.?status.?allocation.hasValue() && !oldObject.?status.?allocation.hasValue() &&
      !(request.userInfo.username.matches('^system:serviceaccount:[^:]+:berth$') &&
        authorizer.group('berth.dev').resource('reservations').subresource('status').check('update').allowed())
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: berth
webhooks:
# A hook's path is the first part of its name.
- name: schedule.berth.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 3
  clientConfig:
    service: {name: berth-webhook, namespace: berth-system, path: /schedule}
    url: null
  rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  namespaceSelector:
    matchLabels: {berth.dev/schedule: "true"}
    matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, berth-system]}
- name: provisioning.berth.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 3
  clientConfig:
    service: {name: berth-webhook, namespace: berth-system, path: /provisioning}
    url: null
  rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  namespaceSelector:
    matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, berth-system]}
  matchConditions:
  - name: names-the-provisioning-class-of-berth
    expression: |-
      ['autoscaling.x-k8s.io', 'cluster-autoscaler.kubernetes.io'].exists(prefix,
        object.metadata.?annotations[?(prefix + '/provisioning-class-name')].orValue('') == 'hold.berth.dev')
- name: offload.berth.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 3
  # Another webhook may add a volume that cannot travel.
  reinvocationPolicy: IfNeeded
  clientConfig:
    service: {name: berth-webhook, namespace: berth-system, path: /offload}
    url: null
  rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  namespaceSelector:
    matchLabels: {berth.dev/offload: "true"}
    matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, berth-system]}
- name: offload.liqo.berth.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 3
  # Another webhook may add a volume that cannot travel.
  reinvocationPolicy: IfNeeded
  clientConfig:
    service: {name: berth-webhook, namespace: berth-system, path: /offload}
    url: null
  rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  namespaceSelector:
    matchLabels: {liqo.io/enabled: "true"}
    matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, berth-system]}

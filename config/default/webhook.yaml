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
    resources: [offerpolicies, reservations, schedulerprofiles]
    operations: [CREATE, UPDATE]
  - apiGroups: [sharing.liqo.io]
    apiVersions: [v1alpha1]
    resources: [advertisements, resourceoffers]
    operations: [CREATE, UPDATE]
  matchConditions:
  # So that a finalizer can be removed while Berth is down. Only a change of spec moves the generation.
  - name: new-or-changed-spec
    expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation

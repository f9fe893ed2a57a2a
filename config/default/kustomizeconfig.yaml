# The fields that name Berth's namespace and that kustomize doesn't know of. An overlay inherits
# this list, so its `namespace:` changes them too.
nameReference:
- kind: Namespace
  version: v1
  fieldSpecs:
  - {kind: ValidatingWebhookConfiguration, path: webhooks/namespaceSelector/matchExpressions/values}
  - {kind: MutatingWebhookConfiguration, path: webhooks/namespaceSelector/matchExpressions/values}
  - {kind: ValidatingAdmissionPolicyBinding, path: spec/paramRef/namespace}
  - {kind: FlowSchema, path: spec/rules/subjects/serviceAccount/namespace}
  - {kind: FlowSchema, path: spec/rules/resourceRules/namespaces}

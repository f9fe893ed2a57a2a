{{- /*
Helm knows nothing of what Berth makes while it runs, so this Job removes that first. Its rights
exist only for as long as it takes.
*/}}
{{- $pod := (include "berth.deployment" . | fromJson).spec.template.spec }}
{{- $container := first $pod.containers }}
{{- define "berth.hookMetadata" }}
  name: berth-uninstall
  labels: {{ include "berth.labels" . }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: {{ quote .Release.Namespace }}
  {{- include "berth.hookMetadata" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "berth.hookMetadata" . }}
rules:
# Find Berth's parts, and the workloads that name it as their scheduler.
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterrolebindings]
  resourceNames: [berth]
  verbs: [get]
- {apiGroups: [""], resources: [nodes, pods], verbs: [list]}
- {apiGroups: [apps], resources: [daemonsets, deployments, replicasets, statefulsets], verbs: [list]}
- {apiGroups: [batch], resources: [cronjobs, jobs], verbs: [list]}
- {apiGroups: [berth.dev], resources: [capacityshares, schedulerprofiles], verbs: [list]}
- {apiGroups: [sharing.liqo.io], resources: [advertisements, resourceoffers], verbs: [list]}
- {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list]}
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  verbs: [list]
# Remove the webhooks before the pods that serve them.
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [berth]
  verbs: [delete]
{{- if .Values.offers.enabled }}
# Delete twins with the peers' kubeconfigs, remove virtual nodes, and lift finalizers.
- {apiGroups: [""], resources: [namespaces], resourceNames: [kube-system], verbs: [get]}
- {apiGroups: [""], resources: [secrets], verbs: [get]}
- {apiGroups: [""], resources: [nodes], verbs: [delete]}
- {apiGroups: [berth.dev], resources: [capacityshares], verbs: [patch]}
- {apiGroups: [sharing.liqo.io], resources: [advertisements, resourceoffers], verbs: [patch]}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: {{ quote .Release.Namespace }}
  {{- include "berth.hookMetadata" . }}
rules:
# Stop the operator, and remove its shields, its Lease and its keys.
- {apiGroups: [apps], resources: [deployments], verbs: [delete]}
- {apiGroups: [""], resources: [pods], verbs: [delete]}
- {apiGroups: [resource.k8s.io], resources: [resourceclaims], verbs: [list, delete]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [berth-held-devices], verbs: [list, delete]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [berth], verbs: [list, delete]}
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [berth-journal, berth-journal-replicas, berth-webhook-tls]
  verbs: [list, delete]
{{- range list "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ . }}Binding
metadata:
  {{- if eq . "Role" }}
  namespace: {{ quote $.Release.Namespace }}
  {{- end }}
  {{- include "berth.hookMetadata" $ }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ . }}, name: berth-uninstall}
subjects:
- {kind: ServiceAccount, name: berth-uninstall, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  namespace: {{ quote .Release.Namespace }}
  {{- include "berth.hookMetadata" . }}
spec:
  backoffLimit: 2
  template:
    spec:
      serviceAccountName: berth-uninstall
      restartPolicy: Never
      {{- /* The operator's class, so that it runs even if all room is taken or held. */}}
      {{- pick $pod "priorityClassName" "nodeSelector" "tolerations" "imagePullSecrets" | toYaml | nindent 6 }}
      securityContext: {{ omit $pod.securityContext "sysctls" | toJson }}
      containers:
      - name: uninstall
        command: [berth, uninstall, --stop-only]
        {{- pick $container "image" "imagePullPolicy" "resources" "securityContext" "terminationMessagePolicy" | toYaml | nindent 8 }}

{{- /* All of config/default that has no template of its own. The namespace is the user's. */}}
{{- $skipped := list "../../crds" "deployment.yaml" "namespace.yaml" "webhook.yaml" }}
{{- if not .Values.offers.enabled }}{{ $skipped = append $skipped "rbac-offers.yaml" }}{{ end }}
{{- /* It needs no quota for critical pods, and ours would limit the cluster's own. */}}
{{- if eq .Release.Namespace "kube-system" }}{{ $skipped = append $skipped "quota.yaml" }}{{ end }}
{{- range (.Files.Get "manifests/default/kustomization.yaml" | fromYaml).resources }}
  {{- if not (has . $skipped) }}
    {{- range include "berth.read" (list $ (print "default/" .)) | fromJsonArray }}
      {{- include "berth.write" . }}
    {{- end }}
  {{- end }}
{{- end }}

{{- if .Values.prometheus.enabled }}
  {{- $overlay := .Files.Get "manifests/prometheus/kustomization.yaml" | fromYaml }}
  {{- $generator := first $overlay.configMapGenerator }}
  {{- $labels := merge $generator.options.labels (include "berth.labels" . | fromJson) }}
  {{- $objects := list (dict "apiVersion" "v1" "kind" "ConfigMap"
        "metadata" (dict "name" $generator.name "namespace" .Release.Namespace "labels" $labels)
        "data" (dict "berth.json" (.Files.Get "manifests/prometheus/dashboard.json"))) }}
  {{- range without $overlay.resources "../default" }}
    {{- $objects = concat $objects (include "berth.read" (list $ (print "prometheus/" .)) | fromJsonArray) }}
  {{- end }}
  {{- range $objects }}
    {{- $_ := merge .metadata.labels ($.Values.prometheus.labels | default dict) }}
    {{- include "berth.write" . }}
  {{- end }}
{{- end }}

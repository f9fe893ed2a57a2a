{{- if .Values.kueue.enabled }}
  {{- range include "berth.read" (list . "kueue/admission-check.yaml") | fromJsonArray }}
    {{- include "berth.write" . }}
  {{- end }}
{{- end }}

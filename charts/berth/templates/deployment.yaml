{{- if not .Values.journal.persistent }}
  {{- include "berth.write" (include "berth.deployment" . | fromJson) }}
{{- end }}
{{- range include "berth.read" (list . "default/deployment.yaml") | fromJsonArray | rest }}
  {{- include "berth.write" . }}
{{- end }}

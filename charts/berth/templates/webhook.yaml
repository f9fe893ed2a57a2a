{{- range include "berth.read" (list . "default/webhook.yaml") | fromJsonArray }}
  {{- if and .webhooks (not $.Values.offers.enabled) }}
    {{- $hooks := list }}
    {{- range .webhooks }}
      {{- if .rules }}
        {{- $rules := list }}
        {{- range .rules }}
          {{- if not (has "sharing.liqo.io" .apiGroups) }}{{ $rules = append $rules . }}{{ end }}
        {{- end }}
        {{- $_ := set . "rules" $rules }}
      {{- end }}
      {{- if not (hasPrefix "offload." .name) }}{{ $hooks = append $hooks . }}{{ end }}
    {{- end }}
    {{- $_ := set . "webhooks" $hooks }}
  {{- end }}
  {{- include "berth.write" . }}
{{- end }}

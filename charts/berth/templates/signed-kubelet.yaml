{{- if and .Values.offers.enabled .Values.kubeletCertificate.approve }}
  {{- range include "berth.read" (list . "signed-kubelet/approver.yaml") | fromJsonArray }}
    {{- if .rules }}
      {{- $_ := set (first .rules) "resourceNames" (list $.Values.kubeletCertificate.signerName) }}
    {{- end }}
    {{- include "berth.write" . }}
  {{- end }}
{{- end }}

{{- /* config/persistent-journal says why each replica is a Deployment. */}}
{{- if .Values.journal.persistent }}
{{- range $replica := untilStep 1 (add1 .Values.replicas | int) 1 }}
  {{- $suffix := ternary "" (printf "-%d" $replica) (eq $replica 1) }}

  {{- $claim := include "berth.read" (list $ "persistent-journal/claim.yaml") | fromJsonArray | first }}
  {{- $_ := set $claim.metadata "name" (print $claim.metadata.name $suffix) }}
  {{- $_ = set $claim.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
  {{- $_ = set $claim.spec.resources.requests "storage" $.Values.journal.size }}
  {{- with $.Values.journal.storageClassName }}{{ $_ = set $claim.spec "storageClassName" . }}{{ end }}
  {{- include "berth.write" $claim }}

  {{- $deployment := include "berth.deployment" $ | fromJson }}
  {{- $pod := $deployment.spec.template }}
  {{- $_ = set $deployment.metadata "name" (print $deployment.metadata.name $suffix) }}
  {{- $_ = set $deployment.spec "replicas" 1 }}
  {{- $_ = set $deployment.spec "strategy" (dict "type" "Recreate") }}
  {{- $_ = set $pod.spec.securityContext "fsGroup" $pod.spec.securityContext.runAsGroup }}
  {{- $_ = set $pod.spec "volumes" (list (dict "name" "journal" "persistentVolumeClaim" (dict "claimName" $claim.metadata.name))) }}
  {{- /* The first keeps the selector of a plain install, since a selector can't be changed. */}}
  {{- range ternary (list $deployment.metadata.labels) (list $deployment.spec.selector.matchLabels $pod.metadata.labels) (eq $replica 1) }}
    {{- $_ = set . "berth.dev/replica" (toString $replica) }}
  {{- end }}
  {{- include "berth.write" $deployment }}
{{- end }}
{{- end }}

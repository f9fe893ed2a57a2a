{{- /*
The templates declare none of Berth's objects. They read them from manifests/, which `make generate`
copies from config/ and crds/, and change only what the values ask for.
*/}}

{{- define "berth.labels" -}}
{{- (.Files.Get "manifests/default/kustomization.yaml" | fromYaml).labels | first | pluck "pairs" | first | toJson -}}
{{- end -}}

{{- /*
Takes the root and a file of manifests/. Gives its objects as a JSON list, labelled and in the
release's namespace. That is put in after parsing, so a name such as 123 or no stays a string.
*/}}
{{- define "berth.read" -}}
{{- $root := first . -}}
{{- $objects := list -}}
{{- range regexSplit "(?m)^---\\s*$" ($root.Files.Get (print "manifests/" (last .))) -1 -}}
  {{- $object := fromYaml . -}}
  {{- if not $object.kind }}{{ fail (printf "manifests/%s is missing or broken: run make generate" (last $)) }}{{ end -}}
  {{- $_ := merge $object.metadata (dict "labels" (include "berth.labels" $root | fromJson)) -}}
  {{- $objects = append $objects $object -}}
{{- end -}}
{{- toJson $objects | replace "\"berth-system\"" (quote $root.Release.Namespace) -}}
{{- end -}}

{{- define "berth.write" }}
---
{{ toYaml . }}
{{- end -}}

{{- /* The operator's Deployment as JSON, with the values that bear on its pods. */}}
{{- define "berth.deployment" -}}
{{- $deployment := include "berth.read" (list . "default/deployment.yaml") | fromJsonArray | first -}}
{{- $pod := $deployment.spec.template -}}
{{- $container := first $pod.spec.containers -}}
{{- $image := .Values.image.repository -}}
{{- with .Values.image.tag }}{{ $image = printf "%s:%s" $image . }}{{ end -}}
{{- with .Values.image.digest }}{{ $image = printf "%s@%s" $image . }}{{ end -}}
{{- $args := $container.args -}}
{{- if not .Values.offers.enabled }}{{ $args = append $args "--offers=false" }}{{ end -}}
{{- with .Values.kubeletCertificate.signerName }}{{ $args = append $args (print "--kubelet-signer=" .) }}{{ end -}}
{{- if .Values.kubeletCertificate.approve }}{{ $args = append $args "--approve-kubelet-certificate" }}{{ end -}}
{{- $_ := set $deployment.spec "replicas" .Values.replicas -}}
{{- $_ = set $container "image" $image -}}
{{- $_ = set $container "imagePullPolicy" .Values.image.pullPolicy -}}
{{- $_ = set $container "args" (concat $args (.Values.extraArgs | default list)) -}}
{{- $_ = set $container "resources" (.Values.resources | default dict) -}}
{{- with .Values.nodeSelector }}{{ $_ = merge $pod.spec.nodeSelector . }}{{ end -}}
{{- with .Values.tolerations }}{{ $_ = set $pod.spec "tolerations" . }}{{ end -}}
{{- with .Values.imagePullSecrets }}{{ $_ = set $pod.spec "imagePullSecrets" . }}{{ end -}}
{{- with .Values.podAnnotations }}{{ $_ = set $pod.metadata "annotations" . }}{{ end -}}
{{- toJson $deployment -}}
{{- end -}}

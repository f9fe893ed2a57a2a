{{- /* As templates, since Helm never upgrades what is in a chart's crds folder. */}}
{{- $ofOffers := list "Advertisement" "CapacityShare" "OfferPolicy" "ResourceOffer" }}
{{- range (.Files.Get "manifests/crds/kustomization.yaml" | fromYaml).resources }}
  {{- $crd := include "berth.read" (list $ (print "crds/" .)) | fromJsonArray | first }}
  {{- if or $.Values.offers.enabled (not (has $crd.spec.names.kind $ofOffers)) }}
    {{- /* --take-ownership would put our schema over another's, and its objects would lose fields. */}}
    {{- $present := lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
    {{- if and $present (ne (dig "metadata" "labels" "app.kubernetes.io/name" "" $present) "berth") }}
      {{- fail (printf "the CustomResourceDefinition %s is not Berth's. If it is Liqo's, set offers.enabled=false." $crd.metadata.name) }}
    {{- end }}
    {{- /* A definition would take users' objects with it. */}}
    {{- $_ := merge $crd.metadata (dict "annotations" (dict "helm.sh/resource-policy" "keep")) }}
    {{- include "berth.write" $crd }}
  {{- end }}
{{- end }}

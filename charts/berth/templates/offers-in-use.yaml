{{- /* Without offers, nothing would remove the virtual nodes and finalizers that they have now. */}}
{{- if and (not .Values.offers.enabled) (lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "berth-offers") }}
  {{- range $kind, $version := dict "Advertisement" "sharing.liqo.io/v1alpha1" "ResourceOffer" "sharing.liqo.io/v1alpha1" "CapacityShare" "berth.dev/v1alpha1" }}
    {{- range (lookup $version $kind "" "").items }}
      {{- fail (printf "offers.enabled: it can't become false while there is the %s %s. Run berth unpeer, or delete it." $kind .metadata.name) }}
    {{- end }}
  {{- end }}
{{- end }}

apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- advertisements.yaml
- capacityshares.yaml
- offerpolicies.yaml
- reservationpolicies.yaml
- reservations.yaml
- resourceoffers.yaml
- schedulerprofiles.yaml

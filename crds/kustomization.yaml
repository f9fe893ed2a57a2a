# Written by `make generate` from the declarations in api/codec.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- reservations.yaml
- reservationpolicies.yaml
- reservationschedules.yaml
- schedulerprofiles.yaml
- advertisements.yaml
- resourceoffers.yaml
- offerpolicies.yaml
- capacityshares.yaml

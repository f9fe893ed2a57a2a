apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- advertisement.yaml
- capacityshare.yaml
- offerpolicy.yaml
- reservation.yaml
- resourceoffer.yaml
- schedulerprofile.yaml

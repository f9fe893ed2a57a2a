apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- advertisement.yaml
- borrower.yaml
- capacityshare.yaml
- database.yaml
- offerpolicy.yaml
- reservation.yaml
- reservationpolicy.yaml
- reservationschedule.yaml
- resourceoffer.yaml
- schedulerprofile.yaml
- training.yaml

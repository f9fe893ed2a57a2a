# Berth, scraped and watched by the Prometheus Operator, whose CRDs must be installed.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
- pairs:
    app.kubernetes.io/name: berth
resources:
- ../default
- monitor.yaml
- alerts.yaml

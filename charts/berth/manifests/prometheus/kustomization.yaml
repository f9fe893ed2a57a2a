# Berth, scraped and watched by the Prometheus Operator, whose CRDs must be installed.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
- pairs:
    app.kubernetes.io/name: berth
    berth.dev/install: "true"
resources:
- ../default
- monitor.yaml
- alerts.yaml
configMapGenerator:
- name: berth-dashboard
  namespace: berth-system
  files: [berth.json=dashboard.json]
  options:
    disableNameSuffixHash: true
    # Grafana's sidecar loads the ConfigMaps that have this label.
    labels: {grafana_dashboard: "1"}

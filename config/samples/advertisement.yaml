# Becomes the node liqo-east once Berth has a kubeconfig for that cluster:
#   kubectl -n berth-system create secret generic east --from-file=kubeconfig=east.kubeconfig
apiVersion: sharing.liqo.io/v1alpha1
kind: Advertisement
metadata:
  name: east
spec:
  clusterId: east
  kubeConfigRef: {name: east, namespace: berth-system}
  resourceQuota:
    hard: {cpu: "16", memory: 64Gi}
  prices: {cpu: "0.03", memory: "0.004"}
  labels: {topology.kubernetes.io/region: east}
  timestamp: "2026-01-01T00:00:00Z"
  timeToLive: "2099-01-01T00:00:00Z"

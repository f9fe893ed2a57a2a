# Becomes the node liqo-west if an admin stands behind it, as the sample OfferPolicy does in the
# namespace default. The node appears once the offer's namespace has a kubeconfig for west:
#   berth approve west
#   kubectl create secret generic west --from-file=kubeconfig=west.kubeconfig
apiVersion: sharing.liqo.io/v1alpha1
kind: ResourceOffer
metadata:
  name: west
spec:
  clusterId: west
  kubeConfigRef: {name: west}
  resourceQuota:
    hard: {cpu: "8", memory: 32Gi, nvidia.com/gpu: "2"}
  prices: {cpu: "0.04", memory: "0.005", nvidia.com/gpu: "1.2"}
  labels: {example.com/accelerator: a100}
  timestamp: "2026-01-01T00:00:00Z"
  timeToLive: "2099-01-01T00:00:00Z"

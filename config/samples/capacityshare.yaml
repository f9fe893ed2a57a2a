# Offers half of what is free on the batch pool to the cluster that the Secret
# berth-system/home leads to. `berth peer` makes such a share, and the credentials for it.
apiVersion: berth.dev/v1alpha1
kind: CapacityShare
metadata:
  name: home
spec:
  clusterId: west
  kubeConfigRef: {name: home}
  namespace: guests
  percentage: 50
  resources: {nvidia.com/gpu: "1"}
  nodeSelector: {pool: batch}
  prices: {cpu: "0.04", memory: "0.005", nvidia.com/gpu: "1.2"}
  limitRange:
    limits: [{type: Pod, max: {cpu: "16"}}]

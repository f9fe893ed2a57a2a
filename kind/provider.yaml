# The cluster that offers point at.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
name: berth-provider
networking:
  podSubnet: 10.245.0.0/16
  serviceSubnet: 10.97.0.0/16
nodes:
- role: control-plane

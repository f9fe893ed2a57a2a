# Where Berth runs. Two workers, so that its replicas stand apart.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
name: berth-consumer
nodes:
- role: control-plane
- role: worker
- role: worker

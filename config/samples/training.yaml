# Two whole nodes of GPUs in one zone for the Job `train`, or none at all. From six hours before the
# start, Berth keeps whatever frees up on the nodes that are closest to empty.
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata:
  name: training
spec:
  count: 2
  minCount: 2
  resources: {nvidia.com/gpu: 8, cpu: "32", memory: 256Gi}
  placement:
    packBy: topology.kubernetes.io/zone
    tolerations:
    - {key: nvidia.com/gpu, operator: Exists}
  owners:
  - controller: {kind: Job, name: train}
  startAt: "2027-01-04T08:00:00Z"
  leadTime: 6h
  ttl: 2h

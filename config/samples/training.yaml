# Two whole nodes of GPUs in one zone for the Job below, or none at all. From six hours before the
# start, Berth keeps whatever frees up on the nodes whose pods will end soonest.
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata:
  name: training
spec:
  like: {kind: Job, name: train}
  count: 2
  minCount: 2
  placement:
    packBy: topology.kubernetes.io/zone
  startAt: "2099-01-05T08:00:00Z"
  leadTime: 6h
  ttl: 1d
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  suspend: true
  parallelism: 2
  completions: 2
  template:
    spec:
      schedulerName: berth
      restartPolicy: Never
      tolerations:
      - {key: nvidia.com/gpu, operator: Exists}
      containers:
      - name: train
        image: example.com/train
        resources:
          limits: {nvidia.com/gpu: 8, cpu: "32", memory: 256Gi}

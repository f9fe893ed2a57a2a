# Books two whole nodes of GPUs in one zone for the Job below, for a day.
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata:
  name: training
spec:
  like: {kind: Job, name: train}
  count: 2
  placement:
    packBy: topology.kubernetes.io/zone
  startAt: "2099-01-05T08:00:00Z"
  ttl: 1d
  firm: true
  atEnd: Evict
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

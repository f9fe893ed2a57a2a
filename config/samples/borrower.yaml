# Batch work that runs on idle GPUs of any Reservation that lends, and makes way for its owners.
apiVersion: batch/v1
kind: Job
metadata:
  name: sweep
spec:
  parallelism: 16
  completions: 100
  podFailurePolicy:
    rules:
    - action: Ignore
      onPodConditions: [{type: DisruptionTarget}]
  template:
    metadata:
      annotations:
        berth.dev/borrow: "true"
    spec:
      schedulerName: berth
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      tolerations:
      - {key: nvidia.com/gpu, operator: Exists}
      containers:
      - name: trial
        image: example.com/trial
        resources:
          limits: {nvidia.com/gpu: 1, cpu: "4", memory: 32Gi}

# Three workloads with pods of one CPU, and more stock pods of that size than can ever run.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      schedulerName: berth
      containers:
      - {name: app, image: web, resources: {requests: {cpu: 1}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      schedulerName: berth
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}
      containers:
      - {name: app, image: db, resources: {requests: {cpu: 1}}}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  parallelism: 1
  template:
    metadata: {labels: {app: train}}
    spec:
      schedulerName: berth
      restartPolicy: Never
      containers:
      - {name: app, image: train, resources: {limits: {cpu: 1, example.com/gpu: 1}}}
---
apiVersion: v1
kind: Namespace
metadata: {name: stock}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: stock, namespace: stock}
spec:
  replicas: 0
  selector: {matchLabels: {app: stock}}
  template:
    metadata: {labels: {app: stock}}
    spec:
      containers:
      - {name: app, image: stock, resources: {requests: {cpu: 1}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-0}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  csi: {driver: disk.example.com, volumeHandle: disk-0}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-1}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  csi: {driver: disk.example.com, volumeHandle: disk-1}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-2}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  csi: {driver: disk.example.com, volumeHandle: disk-2}

# A StatefulSet whose pods keep their room, and so their local volumes, through rollouts and drains.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  annotations:
    berth.dev/hold: 5m
spec:
  replicas: 2
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      schedulerName: berth
      containers:
      - name: db
        image: redis:7
        resources:
          requests: {cpu: "2", memory: 4Gi}
        volumeMounts:
        - {name: data, mountPath: /data}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      storageClassName: local
      accessModes: [ReadWriteOnce]
      resources:
        requests: {storage: 10Gi}

apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: berth-journal
  namespace: berth-system
  labels:
    app.kubernetes.io/name: berth
    berth.dev/install: "true"
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}

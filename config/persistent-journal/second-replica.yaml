apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: berth-journal-2
  namespace: berth-system
  labels:
    app.kubernetes.io/name: berth
    berth.dev/install: "true"
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: berth-2
  namespace: berth-system
  labels:
    app.kubernetes.io/name: berth
    berth.dev/install: "true"
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      app.kubernetes.io/name: berth
      berth.dev/replica: "2"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: berth
        berth.dev/replica: "2"
    # That of the Deployment `berth`, with the claim above: see kustomization.yaml.
    spec: {}

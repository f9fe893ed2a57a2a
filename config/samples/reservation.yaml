# Holds room for three pods labelled app=web, for half an hour. They need `schedulerName: berth`.
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata:
  name: launch
spec:
  count: 3
  resources: {cpu: 500m, memory: 256Mi}
  bandwidth: {egress: 50M}
  owners:
  - selector:
      matchLabels: {app: web}
  ttl: 30m

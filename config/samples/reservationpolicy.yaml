# What each namespace labelled tier=team may hold.
apiVersion: berth.dev/v1alpha1
kind: ReservationPolicy
metadata:
  name: teams
spec:
  namespaceSelector:
    matchLabels: {tier: team}
  maxHeld: {cpu: "64", memory: 512Gi, nvidia.com/gpu: 16}
  maxLifetime: 48h
  maxPriority: 1000

apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: berth-shield
description: For the pods that stand in for Berth's Reservations. Only system pods outrank them.
value: 1000000000
preemptionPolicy: Never

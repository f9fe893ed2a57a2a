# A made-up cluster, from which docs/calendar.svg is drawn.
apiVersion: v1
kind: NodeList
items:
- {metadata: {name: gpu-1}, status: {allocatable: {nvidia.com/gpu: 8}}}
- {metadata: {name: gpu-2}, status: {allocatable: {nvidia.com/gpu: 8}}}
- {metadata: {name: gpu-3}, status: {allocatable: {nvidia.com/gpu: 8}}}
- {metadata: {name: gpu-4}, status: {allocatable: {nvidia.com/gpu: 8}}}
- {metadata: {name: gpu-5}, status: {allocatable: {nvidia.com/gpu: 8}}}
- {metadata: {name: gpu-6}, status: {allocatable: {nvidia.com/gpu: 8}}}
- {metadata: {name: gpu-7}, status: {allocatable: {nvidia.com/gpu: 8}}}
- {metadata: {name: gpu-8}, status: {allocatable: {nvidia.com/gpu: 8}}}
---
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata:
  namespace: shop
  name: inference
  creationTimestamp: "2027-01-29T09:00:00Z"
spec:
  resources: {nvidia.com/gpu: 8}
  count: 2
  owners: [{placeholder: inference}]
  startAt: "2027-01-31T00:00:00Z"
  expiresAt: "2027-02-03T12:00:00Z"
  reuse: Pool
  lend: {}
status:
  phase: Held
  expiresAt: "2027-02-03T12:00:00Z"
  resources: {nvidia.com/gpu: "8"}
  slots: [{id: 0, node: gpu-7}, {id: 1, node: gpu-8}]
  lent: {nvidia.com/gpu: "4"}
---
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata:
  namespace: vision
  name: train
  creationTimestamp: "2027-01-29T09:00:00Z"
spec:
  resources: {nvidia.com/gpu: 8}
  count: 4
  owners: [{placeholder: train}]
  startAt: "2027-02-01T14:00:00Z"
  expiresAt: "2027-02-02T08:00:00Z"
  firm: true
  atEnd: Evict
  lend: {}
status:
  phase: Upcoming
  conditions: [{type: Booked, status: "True", reason: Booked}]
  booking:
    startAt: "2027-02-01T14:00:00Z"
    expiresAt: "2027-02-02T08:00:00Z"
    atEnd: Evict
    count: 4
    resources: {nvidia.com/gpu: "8"}
    nodes: [gpu-1, gpu-2, gpu-3, gpu-4]
  lent: {nvidia.com/gpu: "24"}
---
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata:
  namespace: search
  name: nightly-20270201-2000
  creationTimestamp: "2027-01-29T09:00:00Z"
  ownerReferences: [{kind: ReservationSchedule, name: nightly, uid: "1", controller: true}]
spec:
  resources: {nvidia.com/gpu: 8}
  count: 2
  owners: [{placeholder: nightly}]
  startAt: "2027-02-01T20:00:00Z"
  expiresAt: "2027-02-02T06:00:00Z"
  firm: true
  atEnd: Evict
status:
  phase: Upcoming
  conditions: [{type: Booked, status: "True", reason: Booked}]
  booking:
    startAt: "2027-02-01T20:00:00Z"
    expiresAt: "2027-02-02T06:00:00Z"
    atEnd: Evict
    count: 2
    resources: {nvidia.com/gpu: "8"}
    nodes: [gpu-5, gpu-6]
---
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata:
  namespace: search
  name: nightly-20270202-2000
  creationTimestamp: "2027-01-29T09:00:00Z"
  ownerReferences: [{kind: ReservationSchedule, name: nightly, uid: "1", controller: true}]
spec:
  resources: {nvidia.com/gpu: 8}
  count: 2
  owners: [{placeholder: nightly}]
  startAt: "2027-02-02T20:00:00Z"
  expiresAt: "2027-02-03T06:00:00Z"
  firm: true
  atEnd: Evict
status:
  phase: Upcoming
  conditions: [{type: Booked, status: "True", reason: Booked}]
  booking:
    startAt: "2027-02-02T20:00:00Z"
    expiresAt: "2027-02-03T06:00:00Z"
    atEnd: Evict
    count: 2
    resources: {nvidia.com/gpu: "8"}
    nodes: [gpu-5, gpu-6]
---
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata:
  namespace: robotics
  name: sweep
  creationTimestamp: "2027-01-29T09:00:00Z"
spec:
  resources: {nvidia.com/gpu: 8}
  count: 4
  owners: [{placeholder: sweep}]
  startAt: "2027-02-01T22:00:00Z"
  expiresAt: "2027-02-02T17:00:00Z"
  firm: true
  atEnd: Evict
status:
  phase: Upcoming
  conditions: [{type: Booked, status: "False", reason: NoRoom, message: no node is free}]
  earliestStart: "2027-02-03T06:00:00Z"
---
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata:
  namespace: speech
  name: finetune
  creationTimestamp: "2027-01-29T09:00:00Z"
spec:
  resources: {nvidia.com/gpu: 8}
  count: 4
  owners: [{placeholder: finetune}]
  startAt: "2027-02-02T08:00:00Z"
  expiresAt: "2027-02-03T06:00:00Z"
  firm: true
  atEnd: Evict
status:
  phase: Upcoming
  conditions: [{type: Booked, status: "True", reason: Booked}]
  booking:
    startAt: "2027-02-02T08:00:00Z"
    expiresAt: "2027-02-03T06:00:00Z"
    atEnd: Evict
    count: 4
    resources: {nvidia.com/gpu: "8"}
    nodes: [gpu-1, gpu-2, gpu-3, gpu-4]
---
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata:
  namespace: shop
  name: demo
  creationTimestamp: "2027-01-29T09:00:00Z"
spec:
  resources: {nvidia.com/gpu: 8}
  count: 1
  owners: [{placeholder: demo}]
  startAt: "2027-02-03T09:00:00Z"
  expiresAt: "2027-02-03T23:00:00Z"
status:
  phase: Upcoming

# Valid objects of each of Berth's kinds, with as many fields as may stand together, for tests to vary.
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata:
  name: launch
  labels: {team: shop}
  annotations: {example.com/note: text}
  finalizers: [example.com/keep, orphan]
  ownerReferences:
  - {apiVersion: apps/v1, kind: Deployment, name: web, uid: "1", controller: true, blockOwnerDeletion: false}
  uid: "2"
  generation: 1
  creationTimestamp: "2026-01-01T00:00:00Z"
  deletionGracePeriodSeconds: 1
  selfLink: /somewhere
spec:
  resources: {cpu: 500m, memory: 1Gi, example.com/gpu: 1}
  bandwidth: {egress: 50M, ingress: 1000000}
  count: 3
  minCount: 2
  reuse: Pool
  startAt: "2098-01-01T00:00:00Z"
  leadTime: 10m
  expiresAt: "2099-01-01T00:00:00+01:00"
  priorityClassName: high
  preemptionPolicy: PreemptLowerPriority
  owners:
  - selector:
      matchLabels: {app: web}
      matchExpressions: [{key: tier, operator: In, values: [front]}]
  - controller: {kind: Deployment, name: web}
  - placeholder: web
  - pod: web-0
  placement:
    spreadBy: zone
    nodeSelector: {pool: batch}
    tolerations: [{key: spot, operator: Equal, value: "yes", effect: NoExecute, tolerationSeconds: 60}]
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [{key: cores, operator: Gt, values: ["4"]}]
          matchFields: [{key: metadata.name, operator: NotIn, values: [n1]}]
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 5, preference: {matchExpressions: [{key: ssd, operator: Exists}]}}
status: {phase: Held, held: 1, slots: [{id: 0, node: n1}]}
---
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {generateName: web-}
spec:
  resources: {cpu: 0.5}
  ttl: 1h
  owners: [{pod: web}]
  placement: {nodeName: n1, packBy: zone}
  replaces: {name: web, uid: "3", boundToNode: true, terminating: true, workload: {kind: StatefulSet, name: db}}
---
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {name: web}
spec:
  like:
    kind: Deployment
    name: web
    additions:
      resources: {cpu: 100m}
      nodeSelector: {pool: batch}
      tolerations: [{key: spot, operator: Exists}]
      schedulerName: berth
  adopt: true
  ttl: 7d
---
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {name: training}
spec:
  resources: {example.com/gpu: 8}
  owners: [{placeholder: training}]
  startAt: "2098-01-01T08:00:00Z"
  ttl: 12h
  firm: true
  atEnd: Evict
  lend:
    graceSeconds: 60
    namespaceSelector:
      matchLabels: {tier: batch}
      matchExpressions: [{key: trial, operator: DoesNotExist}]
---
apiVersion: berth.dev/v1alpha1
kind: ReservationSchedule
metadata: {name: office}
spec:
  schedule: 0 8 * * 1-5
  timeZone: Europe/Berlin
  duration: 10h
  ahead: 3
  suspend: true
  historyLimit: 1
  template:
    metadata:
      labels: {team: shop}
      annotations: {example.com/note: text}
    spec:
      resources: {cpu: 1}
      count: 2
      leadTime: 10m
      owners: [{pod: web}]
---
apiVersion: berth.dev/v1alpha1
kind: ReservationPolicy
metadata: {name: teams, namespace: ignored}
spec:
  namespaceSelector:
    matchLabels: {tier: team}
    matchExpressions: [{key: trial, operator: DoesNotExist}]
  maxHeld: {cpu: "64", example.com/gpu: 16}
  maxLifetime: 48h
  maxPriority: 1000
---
apiVersion: berth.dev/v1alpha1
kind: CapacityShare
metadata: {name: home}
spec:
  clusterId: west
  kubeConfigRef: {name: home}
  offerKind: Advertisement
  namespace: guests
  percentage: 50
  resources: {example.com/gpu: "1"}
  nodeSelector: {pool: batch}
  toleratedTaints: [spot]
  prices: {cpu: "0.04"}
  labels: {region: west}
  limitRange: {limits: [{type: Pod, min: {cpu: 1m}, max: {cpu: "16"}}]}
  ttl: 30m
---
apiVersion: berth.dev/v1alpha1
kind: CapacityShare
metadata: {name: spare}
spec: {clusterId: west, kubeConfigRef: {name: home}, namespace: guests, reservation: spare}
---
apiVersion: berth.dev/v1alpha1
kind: OfferPolicy
metadata: {name: default}
spec:
  acceptPolicy: Manual
  maxAccepted: 3
  maxPrices: {cpu: "0.05"}
  allowedClusters: [west]
  allowedLabels: [region]
  allowedServers: [10.0.0.0/8]
  unschedulableTimeout: 5m
  approved: [{name: west, namespace: peers, clusterId: west}]
  refused: [{name: east, clusterId: east}]
---
apiVersion: berth.dev/v1alpha1
kind: SchedulerProfile
metadata: {name: streaming}
spec:
  percentageOfNodesToScore: 100
  plugins:
    score:
      enabled: [{name: NodeBandwidthFit, weight: 5}]
      disabled: [{name: ImageLocality, weight: 1}]
  pluginConfig: [{name: NodeBandwidthFit, args: {nodeBandwidth: 10G}}]
---
apiVersion: sharing.liqo.io/v1alpha1
kind: ResourceOffer
metadata: {name: west}
spec:
  clusterId: west
  kubeConfigRef: {name: west, namespace: peers}
  timestamp: "2026-01-01T00:00:00Z"
  timeToLive: "2099-01-01T00:00:00Z"
  resourceQuota:
    hard: {cpu: "8"}
    scopes: [BestEffort]
    scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [low]}]}
  prices: {cpu: "0.04"}
  labels: {region: west}
  images: [{names: [app], sizeBytes: 1000}]
  limitRange:
    limits:
    - type: Container
      min: {cpu: 1m}
      max: {cpu: 4}
      default: {cpu: "1"}
      defaultRequest: {cpu: "1"}
      maxLimitRequestRatio: {cpu: "2"}
  neighbors: {east: {cpu: "2"}}
  properties: {note: text}
---
apiVersion: sharing.liqo.io/v1alpha1
kind: Advertisement
metadata: {name: east}
spec:
  clusterId: east
  kubeConfigRef: {name: east}
  timestamp: "2026-01-01T00:00:00Z"
  timeToLive: "2099-01-01T00:00:00Z"
  resourceQuota: {hard: {memory: 64Gi}}

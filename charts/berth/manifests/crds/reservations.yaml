# Written by `make generate` from the declarations in api/codec.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: reservations.berth.dev
  labels:
    app.kubernetes.io/name: berth
spec:
  group: berth.dev
  scope: Namespaced
  names:
    kind: Reservation
    listKind: ReservationList
    plural: reservations
    singular: reservation
    shortNames:
    - rsv
    categories:
    - berth
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
      scale:
        specReplicasPath: ".spec.count"
        statusReplicasPath: ".status.held"
    additionalPrinterColumns:
    - name: Phase
      type: string
      jsonPath: ".status.phase"
    - name: Count
      type: integer
      jsonPath: ".spec.count"
    - name: Held
      type: integer
      jsonPath: ".status.held"
    - name: Claimed
      type: integer
      jsonPath: ".status.claimed"
    - name: Reuse
      type: string
      jsonPath: ".status.reuse"
    - name: Expires
      type: string
      jsonPath: ".status.expiresAt"
    - name: Booked
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Booked\")].status"
    - name: Starts
      type: string
      jsonPath: ".spec.startAt"
      priority: 1
    - name: Reason
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      priority: 1
    - name: Message
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      priority: 1
    - name: Age
      type: date
      jsonPath: ".metadata.creationTimestamp"
    schema:
      openAPIV3Schema:
        type: object
        description: A Reservation holds room on nodes for pods that do not exist yet. The room comes in equal slots, which only the Reservation's owners may claim.
        required:
        - spec
        x-kubernetes-validations:
        - rule: "has(oldSelf.status) && has(oldSelf.status.phase) && (oldSelf.status.phase in ['Upcoming', 'Expired'] || has(oldSelf.spec.firm) && oldSelf.spec.firm && oldSelf.status.phase == 'Pending' && !has(oldSelf.status.booking)) || (has(self.spec.placement) ? has(oldSelf.spec.placement) && self.spec.placement == oldSelf.spec.placement : !has(oldSelf.spec.placement))"
          message: placement is immutable, except while the Reservation is Upcoming or Expired, or firm and not booked
          fieldPath: ".spec.placement"
        - rule: "has(oldSelf.status) && has(oldSelf.status.phase) && (oldSelf.status.phase in ['Upcoming', 'Expired'] || has(oldSelf.spec.firm) && oldSelf.spec.firm && oldSelf.status.phase == 'Pending' && !has(oldSelf.status.booking)) || (has(self.spec.startAt) ? has(oldSelf.spec.startAt) && self.spec.startAt == oldSelf.spec.startAt : !has(oldSelf.spec.startAt))"
          message: startAt is immutable, except while the Reservation is Upcoming or Expired, or firm and not booked
          fieldPath: ".spec.startAt"
        - rule: "has(oldSelf.status) && has(oldSelf.status.phase) && (oldSelf.status.phase in ['Upcoming', 'Expired'] || has(oldSelf.spec.firm) && oldSelf.spec.firm && oldSelf.status.phase == 'Pending' && !has(oldSelf.status.booking)) || (has(self.spec.leadTime) ? has(oldSelf.spec.leadTime) && self.spec.leadTime == oldSelf.spec.leadTime : !has(oldSelf.spec.leadTime))"
          message: leadTime is immutable, except while the Reservation is Upcoming or Expired, or firm and not booked
          fieldPath: ".spec.leadTime"
        - rule: has(oldSelf.status) && has(oldSelf.status.phase) && (oldSelf.status.phase in ['Upcoming', 'Expired'] || has(oldSelf.spec.firm) && oldSelf.spec.firm && oldSelf.status.phase == 'Pending' && !has(oldSelf.status.booking)) || (has(self.spec.firm) && self.spec.firm) == (has(oldSelf.spec.firm) && oldSelf.spec.firm)
          message: firm is immutable, except while the Reservation is Upcoming or Expired, or firm and not booked
          fieldPath: ".spec.firm"
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What to hold, where, for whom and for how long.
            type: object
            x-kubernetes-validations:
            - rule: has(dyn(self).resources) || has(dyn(self).bandwidth) || has(self.devices) || has(self.like)
              message: set resources, bandwidth, devices or like
            - rule: has(self.owners) || has(self.like)
              message: set owners or like
              fieldPath: ".owners"
            - rule: "!(has(self.adopt) && self.adopt) || (has(self.reuse) ? self.reuse == 'Pool' : has(self.like) || has(self.adopt) && self.adopt)"
              message: only a Pool can adopt
              fieldPath: ".adopt"
            - rule: "!(has(self.firm) && self.firm && has(self.adopt) && self.adopt)"
              message: a firm Reservation can't adopt
              fieldPath: ".adopt"
            - rule: "(has(self.reuse) ? self.reuse == 'Pool' : has(self.like) || has(self.adopt) && self.adopt) == (has(oldSelf.reuse) ? oldSelf.reuse == 'Pool' : has(oldSelf.like) || has(oldSelf.adopt) && oldSelf.adopt)"
              message: reuse is immutable; if you add or remove like or adopt, state the reuse that it has
              fieldPath: ".reuse"
            - rule: "!(has(self.ttl) && has(self.expiresAt))"
              message: set ttl or expiresAt, not both
            - rule: "has(self.group) ? has(oldSelf.group) && self.group == oldSelf.group : !has(oldSelf.group)"
              message: group is immutable
              fieldPath: ".group"
            - rule: "!(has(self.group) && (has(self.replaces) || has(self.adopt) && self.adopt))"
              message: a member of a group takes no adopt or replaces
              fieldPath: ".group"
            - rule: has(self.replaces) == has(oldSelf.replaces)
              message: replaces is immutable
              fieldPath: ".replaces"
            - rule: "!(has(self.replaces) && has(self.like))"
              message: set replaces or like, not both
            properties:
              like:
                description: The workload whose next pod each slot is shaped and placed as. resources, bandwidth, placement, owners and priorityClassName default from that pod, and follow its edits.
                type: object
                required:
                - kind
                - name
                properties:
                  kind:
                    description: The workload's kind.
                    type: string
                    enum:
                    - Deployment
                    - StatefulSet
                    - Job
                    - CronJob
                    - PodTemplate
                    - ReplicaSet
                    - ReplicationController
                    - Pod
                  name:
                    description: Its name, in this namespace.
                    type: string
                    minLength: 1
                    maxLength: 253
                  additions:
                    description: What webhooks add to its pods, for as long as it has had none to show that.
                    type: object
                    properties:
                      resources:
                        description: Requests, such as an injected sidecar's.
                        type: object
                        maxProperties: 64
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          pattern: "^[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
                      nodeSelector:
                        description: Labels that a node must have.
                        type: object
                        additionalProperties:
                          type: string
                      tolerations:
                        description: Taints that the pod tolerates.
                        type: array
                        items:
                          type: object
                          properties:
                            key:
                              description: The taint's key. Empty, with operator Exists, matches every taint.
                              type: string
                            operator:
                              description: Equal, the default, compares the value; Exists does not. Gt and Lt tolerate a greater or a lesser number, in a cluster that lets pods use them.
                              type: string
                              enum:
                              - ""
                              - Equal
                              - Exists
                              - Gt
                              - Lt
                            value:
                              description: The taint's value.
                              type: string
                            effect:
                              description: The taint's effect. Empty matches every effect.
                              type: string
                              enum:
                              - ""
                              - NoSchedule
                              - PreferNoSchedule
                              - NoExecute
                            tolerationSeconds:
                              description: Accepted so that a pod's tolerations can be pasted here. Unused.
                              type: integer
                              format: int64
                      schedulerName:
                        description: In place of default-scheduler.
                        type: string
                        maxLength: 253
              resources:
                description: The size of one slot, in any resources that a container may request.
                type: object
                maxProperties: 64
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: "^[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
              bandwidth:
                description: The network bandwidth of one slot, in bits per second, from 1k to 1P.
                type: object
                properties:
                  egress:
                    description: What the slot's pods send.
                    x-kubernetes-preserve-unknown-fields: true
                  ingress:
                    description: What the slot's pods receive.
                    x-kubernetes-preserve-unknown-fields: true
              devices:
                description: The whole devices of one slot, from Dynamic Resource Allocation. Only those that belong to one node can be held.
                type: array
                maxItems: 8
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - deviceClassName
                items:
                  type: object
                  required:
                  - deviceClassName
                  properties:
                    deviceClassName:
                      description: The DeviceClass.
                      type: string
                      minLength: 1
                      maxLength: 253
                    count:
                      description: How many of its devices.
                      type: integer
                      minimum: 1
                      maximum: 128
                      format: int32
                      default: 1
                    selectors:
                      description: A slot goes only to a node on which every device of the class matches all of these.
                      type: array
                      maxItems: 32
                      items:
                        type: object
                        required:
                        - cel
                        properties:
                          cel:
                            description: As in a ResourceClaim.
                            type: object
                            required:
                            - expression
                            properties:
                              expression:
                                description: True of a device that will do.
                                type: string
                                minLength: 1
                                maxLength: 10240
              count:
                description: The number of slots, adopted ones included. `kubectl scale` changes it.
                type: integer
                minimum: 0
                maximum: 1000
                format: int32
                default: 1
              minCount:
                description: Hold nothing until this many slots fit. More than count means all of them.
                type: integer
                minimum: 1
                maximum: 1000
                format: int32
              placement:
                description: Which nodes may hold a slot, in the terms of a pod's spec. With like, it narrows down the pod's own nodes. Editable only while Upcoming or Expired.
                type: object
                x-kubernetes-validations:
                - rule: "!(has(self.spreadBy) && has(self.packBy))"
                  message: set spreadBy or packBy, not both
                properties:
                  spreadBy:
                    description: A node label, over whose values the slots spread as evenly as room allows.
                    type: string
                    minLength: 1
                    maxLength: 317
                  packBy:
                    description: A node label, whose value the nodes of all slots must share.
                    type: string
                    minLength: 1
                    maxLength: 317
                  nodeName:
                    description: Pins every slot to this node. The Reservation fails if the node goes.
                    type: string
                    minLength: 1
                    maxLength: 253
                  nodeSelector:
                    description: Labels that a node must have.
                    type: object
                    additionalProperties:
                      type: string
                  nodeAffinity:
                    description: The same as a pod's affinity.nodeAffinity.
                    type: object
                    properties:
                      requiredDuringSchedulingIgnoredDuringExecution:
                        description: What a node must match.
                        type: object
                        required:
                        - nodeSelectorTerms
                        properties:
                          nodeSelectorTerms:
                            description: A node must meet all requirements of at least one term.
                            type: array
                            minItems: 1
                            items:
                              type: object
                              properties:
                                matchExpressions:
                                  description: Requirements on the node's labels.
                                  type: array
                                  items:
                                    type: object
                                    required:
                                    - key
                                    - operator
                                    properties:
                                      key:
                                        description: The label or field to look at.
                                        type: string
                                      operator:
                                        description: How to compare it with the values.
                                        type: string
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        - Gt
                                        - Lt
                                      values:
                                        description: None for Exists and DoesNotExist; for a node's Gt and Lt, one integer.
                                        type: array
                                        items:
                                          type: string
                                matchFields:
                                  description: Requirements on the node's metadata.name.
                                  type: array
                                  items:
                                    type: object
                                    required:
                                    - key
                                    - operator
                                    properties:
                                      key:
                                        description: The label or field to look at.
                                        type: string
                                      operator:
                                        description: How to compare it with the values.
                                        type: string
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        - Gt
                                        - Lt
                                      values:
                                        description: None for Exists and DoesNotExist; for a node's Gt and Lt, one integer.
                                        type: array
                                        items:
                                          type: string
                      preferredDuringSchedulingIgnoredDuringExecution:
                        description: What makes one node better than another.
                        type: array
                        items:
                          type: object
                          required:
                          - weight
                          - preference
                          properties:
                            weight:
                              description: What a matching node gains.
                              type: integer
                              minimum: 1
                              maximum: 100
                              format: int32
                            preference:
                              description: Matches a node that meets all of these requirements.
                              type: object
                              properties:
                                matchExpressions:
                                  description: Requirements on the node's labels.
                                  type: array
                                  items:
                                    type: object
                                    required:
                                    - key
                                    - operator
                                    properties:
                                      key:
                                        description: The label or field to look at.
                                        type: string
                                      operator:
                                        description: How to compare it with the values.
                                        type: string
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        - Gt
                                        - Lt
                                      values:
                                        description: None for Exists and DoesNotExist; for a node's Gt and Lt, one integer.
                                        type: array
                                        items:
                                          type: string
                                matchFields:
                                  description: Requirements on the node's metadata.name.
                                  type: array
                                  items:
                                    type: object
                                    required:
                                    - key
                                    - operator
                                    properties:
                                      key:
                                        description: The label or field to look at.
                                        type: string
                                      operator:
                                        description: How to compare it with the values.
                                        type: string
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        - Gt
                                        - Lt
                                      values:
                                        description: None for Exists and DoesNotExist; for a node's Gt and Lt, one integer.
                                        type: array
                                        items:
                                          type: string
                  tolerations:
                    description: Taints that do not keep a slot off a node.
                    type: array
                    items:
                      type: object
                      properties:
                        key:
                          description: The taint's key. Empty, with operator Exists, matches every taint.
                          type: string
                        operator:
                          description: Equal, the default, compares the value; Exists does not. Gt and Lt tolerate a greater or a lesser number, in a cluster that lets pods use them.
                          type: string
                          enum:
                          - ""
                          - Equal
                          - Exists
                          - Gt
                          - Lt
                        value:
                          description: The taint's value.
                          type: string
                        effect:
                          description: The taint's effect. Empty matches every effect.
                          type: string
                          enum:
                          - ""
                          - NoSchedule
                          - PreferNoSchedule
                          - NoExecute
                        tolerationSeconds:
                          description: Accepted so that a pod's tolerations can be pasted here. Unused.
                          type: integer
                          format: int64
                  offload:
                    description: "Never, the default, or Allow: if the namespace opts in to offloading, slots that fit nowhere here are held at the cheapest peer that takes them."
                    type: string
                    enum:
                    - Never
                    - Allow
              owners:
                description: The pods of this namespace that may claim a slot. Any entry may match.
                type: array
                minItems: 1
                maxItems: 64
                items:
                  type: object
                  x-kubernetes-validations:
                  - rule: "[has(self.selector), has(self.controller), has(self.placeholder), has(self.pod), has(self.annotations)].exists_one(set, set)"
                    message: set exactly one of selector, controller, placeholder, pod and annotations
                  properties:
                    selector:
                      description: Pods with these labels. An empty selector matches every pod.
                      type: object
                      properties:
                        matchLabels:
                          description: Labels that an object must have.
                          type: object
                          additionalProperties:
                            type: string
                        matchExpressions:
                          description: Requirements that an object's labels must all meet.
                          type: array
                          items:
                            type: object
                            required:
                            - key
                            - operator
                            properties:
                              key:
                                description: The label or field to look at.
                                type: string
                              operator:
                                description: How to compare it with the values.
                                type: string
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                              values:
                                description: None for Exists and DoesNotExist; for a node's Gt and Lt, one integer.
                                type: array
                                items:
                                  type: string
                      x-kubernetes-map-type: atomic
                    controller:
                      description: Pods that this object controls. ReplicaSets and Jobs are followed to their owners, so a Deployment or a CronJob can be named.
                      type: object
                      required:
                      - kind
                      - name
                      properties:
                        kind:
                          description: The controller's kind, such as Deployment.
                          type: string
                          minLength: 1
                          maxLength: 63
                        name:
                          description: The controller's name.
                          type: string
                          minLength: 1
                          maxLength: 253
                    placeholder:
                      description: Pods whose annotation berth.dev/placeholder has this value.
                      type: string
                      minLength: 1
                      maxLength: 253
                    pod:
                      description: The pod of this name.
                      type: string
                      minLength: 1
                      maxLength: 253
                    annotations:
                      description: Pods that have all of these annotations.
                      type: object
                      minProperties: 1
                      maxProperties: 8
                      additionalProperties:
                        type: string
                        maxLength: 253
                      x-kubernetes-map-type: atomic
              adopt:
                description: Owners that run already fill the slots of this Pool where they are, so that count is their total.
                type: boolean
              reuse:
                description: "Once: the first pod to claim a slot spends it. Pool: as many pods as fit share a slot, and give the room back when they end. The default is Pool with like or adopt, and otherwise Once. Immutable."
                type: string
                enum:
                - Once
                - Pool
              firm:
                description: Answer now whether every slot will have a node for the whole window, in the condition Booked, and keep that promise.
                type: boolean
              atEnd:
                description: "Keep, the default: pods that claimed slots may stay after the end. Evict: Berth deletes them in time to be gone by then."
                type: string
                enum:
                - Keep
                - Evict
              lend:
                description: Pods annotated berth.dev/borrow may use the idle room, booked or held, until an owner needs it.
                type: object
                properties:
                  graceSeconds:
                    description: The longest terminationGracePeriodSeconds that a borrower may have, and so the longest that an owner waits for one.
                    type: integer
                    minimum: 0
                    maximum: 86400
                    format: int32
                    default: 30
                  namespaceSelector:
                    description: Only pods of namespaces with these labels may borrow.
                    type: object
                    properties:
                      matchLabels:
                        description: Labels that an object must have.
                        type: object
                        additionalProperties:
                          type: string
                      matchExpressions:
                        description: Requirements that an object's labels must all meet.
                        type: array
                        items:
                          type: object
                          required:
                          - key
                          - operator
                          properties:
                            key:
                              description: The label or field to look at.
                              type: string
                            operator:
                              description: How to compare it with the values.
                              type: string
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            values:
                              description: None for Exists and DoesNotExist; for a node's Gt and Lt, one integer.
                              type: array
                              items:
                                type: string
                    x-kubernetes-map-type: atomic
              ttl:
                description: How long after startAt, or else its creation, the Reservation expires, such as 90s, 1h30m or 7d. 0s means never. With neither ttl nor expiresAt it lasts 24h.
                type: string
                maxLength: 64
                x-kubernetes-validations:
                - rule: self.matches('^(0|(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|ms|s|m|h|d))+)$')
                  message: must be a duration such as 90s, 1h30m or 7d
              expiresAt:
                description: When the Reservation expires. That frees idle room; atEnd says what becomes of its pods.
                type: string
                format: date-time
              startAt:
                description: When the room is needed. Nothing is held before, less leadTime. Editable only while Upcoming or Expired.
                type: string
                format: date-time
              leadTime:
                description: How long before startAt to begin. With it, a slot that fits nowhere picks the node closest to fitting, and keeps whatever frees up there. Editable only while Upcoming or Expired.
                type: string
                maxLength: 64
                x-kubernetes-validations:
                - rule: self.matches('^(0|(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|ms|s|m|h|d))+)$')
                  message: must be a duration such as 90s, 1h30m or 7d
              priorityClassName:
                description: Reservations of higher priority get room first, and lose it last.
                type: string
                minLength: 1
                maxLength: 253
              preemptionPolicy:
                description: "Never, the default, or PreemptLowerPriority: a slot that fits nowhere takes the room of idle slots and of pods of lower priority."
                type: string
                enum:
                - Never
                - PreemptLowerPriority
              group:
                description: Reservations of this namespace with the same group are held, or booked, all together or not at all. Immutable.
                type: object
                required:
                - name
                - size
                properties:
                  name:
                    description: The same in each Reservation of the group.
                    type: string
                    minLength: 1
                    maxLength: 253
                  size:
                    description: How many Reservations the group has. None holds room until all exist.
                    type: integer
                    minimum: 1
                    maximum: 100
                    format: int32
              replaces:
                description: "Set by Berth in a hold on delete: the pod whose room this keeps. The ttl counts from when that pod is gone. Immutable."
                type: object
                required:
                - name
                - uid
                properties:
                  name:
                    description: The pod's name.
                    type: string
                    maxLength: 253
                  uid:
                    description: The pod's UID.
                    type: string
                    maxLength: 253
                  workload:
                    description: The top of the pod's chain of controllers.
                    type: object
                    required:
                    - kind
                    - name
                    properties:
                      kind:
                        description: Its kind.
                        type: string
                        maxLength: 253
                      name:
                        description: Its name.
                        type: string
                        maxLength: 253
                  boundToNode:
                    description: A volume ties the pod to its node, so the ttl stops while that is cordoned.
                    type: boolean
                  terminating:
                    description: The pod had activeDeadlineSeconds, so the hold counts against quotas of the scope Terminating.
                    type: boolean
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: replaces is immutable
          status:
            description: What is held now. Berth writes it, and reads it back after a restart.
            type: object
            properties:
              observedGeneration:
                description: The generation of the spec that this status is about.
                type: integer
                format: int64
              revision:
                description: Raised to shut out an earlier write of the status that may yet land.
                type: integer
                format: int64
              phase:
                description: Upcoming until it starts, Pending until every slot is held, then Held. Claimed (every slot is spent), Expired and Failed hold nothing.
                type: string
                enum:
                - Pending
                - Upcoming
                - Held
                - Claimed
                - Expired
                - Failed
              held:
                description: The number of slots that hold their room on a node that suits.
                type: integer
                format: int32
              claimed:
                description: The number of slots that pods have claimed.
                type: integer
                format: int32
              expiresAt:
                description: When the Reservation expires. Absent if it never does.
                type: string
                format: date-time
              endsAt:
                description: "With atEnd: Evict, by when the pods that claimed slots are gone."
                type: string
                format: date-time
              booking:
                description: With firm, what is promised. It differs from the spec after an edit that didn't fit.
                type: object
                required:
                - startAt
                properties:
                  startAt:
                    description: When the window opens.
                    type: string
                    format: date-time
                  expiresAt:
                    description: When it ends.
                    type: string
                    format: date-time
                  atEnd:
                    description: "Keep, the default: pods that claimed slots may stay after the end. Evict: Berth deletes them in time to be gone by then."
                    type: string
                    enum:
                    - Keep
                    - Evict
                  count:
                    description: The number of slots.
                    type: integer
                    format: int32
                  resources:
                    description: The size of each.
                    type: object
                    additionalProperties:
                      type: string
                  placement:
                    description: spec.placement as it was booked.
                    type: object
                    x-kubernetes-validations:
                    - rule: "!(has(self.spreadBy) && has(self.packBy))"
                      message: set spreadBy or packBy, not both
                    properties:
                      spreadBy:
                        description: A node label, over whose values the slots spread as evenly as room allows.
                        type: string
                        minLength: 1
                        maxLength: 317
                      packBy:
                        description: A node label, whose value the nodes of all slots must share.
                        type: string
                        minLength: 1
                        maxLength: 317
                      nodeName:
                        description: Pins every slot to this node. The Reservation fails if the node goes.
                        type: string
                        minLength: 1
                        maxLength: 253
                      nodeSelector:
                        description: Labels that a node must have.
                        type: object
                        additionalProperties:
                          type: string
                      nodeAffinity:
                        description: The same as a pod's affinity.nodeAffinity.
                        type: object
                        properties:
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: What a node must match.
                            type: object
                            required:
                            - nodeSelectorTerms
                            properties:
                              nodeSelectorTerms:
                                description: A node must meet all requirements of at least one term.
                                type: array
                                minItems: 1
                                items:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      description: Requirements on the node's labels.
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - key
                                        - operator
                                        properties:
                                          key:
                                            description: The label or field to look at.
                                            type: string
                                          operator:
                                            description: How to compare it with the values.
                                            type: string
                                            enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          values:
                                            description: None for Exists and DoesNotExist; for a node's Gt and Lt, one integer.
                                            type: array
                                            items:
                                              type: string
                                    matchFields:
                                      description: Requirements on the node's metadata.name.
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - key
                                        - operator
                                        properties:
                                          key:
                                            description: The label or field to look at.
                                            type: string
                                          operator:
                                            description: How to compare it with the values.
                                            type: string
                                            enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          values:
                                            description: None for Exists and DoesNotExist; for a node's Gt and Lt, one integer.
                                            type: array
                                            items:
                                              type: string
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: What makes one node better than another.
                            type: array
                            items:
                              type: object
                              required:
                              - weight
                              - preference
                              properties:
                                weight:
                                  description: What a matching node gains.
                                  type: integer
                                  minimum: 1
                                  maximum: 100
                                  format: int32
                                preference:
                                  description: Matches a node that meets all of these requirements.
                                  type: object
                                  properties:
                                    matchExpressions:
                                      description: Requirements on the node's labels.
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - key
                                        - operator
                                        properties:
                                          key:
                                            description: The label or field to look at.
                                            type: string
                                          operator:
                                            description: How to compare it with the values.
                                            type: string
                                            enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          values:
                                            description: None for Exists and DoesNotExist; for a node's Gt and Lt, one integer.
                                            type: array
                                            items:
                                              type: string
                                    matchFields:
                                      description: Requirements on the node's metadata.name.
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - key
                                        - operator
                                        properties:
                                          key:
                                            description: The label or field to look at.
                                            type: string
                                          operator:
                                            description: How to compare it with the values.
                                            type: string
                                            enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          values:
                                            description: None for Exists and DoesNotExist; for a node's Gt and Lt, one integer.
                                            type: array
                                            items:
                                              type: string
                      tolerations:
                        description: Taints that do not keep a slot off a node.
                        type: array
                        items:
                          type: object
                          properties:
                            key:
                              description: The taint's key. Empty, with operator Exists, matches every taint.
                              type: string
                            operator:
                              description: Equal, the default, compares the value; Exists does not. Gt and Lt tolerate a greater or a lesser number, in a cluster that lets pods use them.
                              type: string
                              enum:
                              - ""
                              - Equal
                              - Exists
                              - Gt
                              - Lt
                            value:
                              description: The taint's value.
                              type: string
                            effect:
                              description: The taint's effect. Empty matches every effect.
                              type: string
                              enum:
                              - ""
                              - NoSchedule
                              - PreferNoSchedule
                              - NoExecute
                            tolerationSeconds:
                              description: Accepted so that a pod's tolerations can be pasted here. Unused.
                              type: integer
                              format: int64
                      offload:
                        description: "Never, the default, or Allow: if the namespace opts in to offloading, slots that fit nowhere here are held at the cheapest peer that takes them."
                        type: string
                        enum:
                        - Never
                        - Allow
                  deviceSelectors:
                    description: Those of spec.devices as they were booked, by class.
                    type: object
                    additionalProperties:
                      type: array
                      items:
                        type: string
                  nodes:
                    description: The node of each slot that has yet to open.
                    type: array
                    items:
                      type: string
              earliestStart:
                description: "With firm, if the spec can't be booked: the first startAt at which a window of its length could be."
                type: string
                format: date-time
              lent:
                description: How much of its room borrowers use.
                type: object
                additionalProperties:
                  type: string
              resources:
                description: The size of a slot.
                type: object
                additionalProperties:
                  type: string
              reuse:
                description: spec.reuse, or its default.
                type: string
                enum:
                - Once
                - Pool
              priorityClassName:
                description: With like, the class that the Reservation goes by.
                type: string
              additions:
                description: With like, what admission added to the workload's newest pod.
                type: object
                properties:
                  resources:
                    description: Requests, such as an injected sidecar's.
                    type: object
                    maxProperties: 64
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: "^[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
                  nodeSelector:
                    description: Labels that a node must have.
                    type: object
                    additionalProperties:
                      type: string
                  tolerations:
                    description: Taints that the pod tolerates.
                    type: array
                    items:
                      type: object
                      properties:
                        key:
                          description: The taint's key. Empty, with operator Exists, matches every taint.
                          type: string
                        operator:
                          description: Equal, the default, compares the value; Exists does not. Gt and Lt tolerate a greater or a lesser number, in a cluster that lets pods use them.
                          type: string
                          enum:
                          - ""
                          - Equal
                          - Exists
                          - Gt
                          - Lt
                        value:
                          description: The taint's value.
                          type: string
                        effect:
                          description: The taint's effect. Empty matches every effect.
                          type: string
                          enum:
                          - ""
                          - NoSchedule
                          - PreferNoSchedule
                          - NoExecute
                        tolerationSeconds:
                          description: Accepted so that a pod's tolerations can be pasted here. Unused.
                          type: integer
                          format: int64
                  schedulerName:
                    description: In place of default-scheduler.
                    type: string
                    maxLength: 253
              podLabels:
                description: If it is like a PodTemplate, the labels by which its pods are known.
                type: object
                additionalProperties:
                  type: string
              slots:
                description: The slots that have a node.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - id
                items:
                  type: object
                  required:
                  - id
                  - node
                  properties:
                    id:
                      description: Names the slot within this Reservation.
                      type: integer
                      format: int32
                    node:
                      description: The node that the slot is on.
                      type: string
                    resources:
                      description: The size of this slot, where it differs from status.resources.
                      type: object
                      additionalProperties:
                        type: string
                    gathering:
                      description: The slot is not held yet, but keeps what frees up on its node.
                      type: boolean
                    undersized:
                      description: The slot has only part of its room, and takes the rest as that frees up.
                      type: boolean
                    unsuitableSince:
                      description: Since when its owners could not go to the node. The slot keeps its room there while it looks for another.
                      type: string
                      format: date-time
                    adopted:
                      description: The UIDs of the pods that this slot took in when they were running already.
                      type: array
                      items:
                        type: string
                    pod:
                      description: The pod that spent this Once slot.
                      type: object
                      required:
                      - name
                      - uid
                      properties:
                        name:
                          description: The pod's name.
                          type: string
                        uid:
                          description: The pod's UID.
                          type: string
                    pods:
                      description: The number of pods that share this Pool slot.
                      type: integer
                      format: int32
                    claimed:
                      description: What the pods in this Pool slot request in total.
                      type: object
                      additionalProperties:
                        type: string
              peers:
                description: With placement.offload, what each peer has answered.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - node
                items:
                  type: object
                  required:
                  - node
                  - terms
                  properties:
                    node:
                      description: The peer's virtual node.
                      type: string
                    terms:
                      description: A digest of the size and the window that it was asked for.
                      type: string
                    granted:
                      description: The slots that it has booked, holds or has spent.
                      type: integer
                      format: int32
                    ready:
                      description: Whether its own Reservation is Ready.
                      type: boolean
                    refusedAt:
                      description: When it refused more. It is asked again a minute later.
                      type: string
                      format: date-time
                    heldUntil:
                      description: When the peer lets the room go, unless Berth renews it.
                      type: string
                      format: date-time
                    message:
                      description: Why it grants no more, or is not ready.
                      type: string
              conditions:
                description: Ready is True while every slot is held and shielded, and otherwise says why not. Booked is the answer to a firm Reservation. Overbooked, EditRefused, Degraded, OwnerNotFound, OwnerNotScheduledByBerth, OwnerDoesNotFit, NoNodeFits, QuotaShort, PriorityClassMissing, PriorityClassRefused and ShieldRefused appear when they apply.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
                items:
                  type: object
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  - reason
                  - message
                  properties:
                    type:
                      description: The aspect that this condition reports on.
                      type: string
                      maxLength: 316
                    status:
                      description: Whether the condition holds.
                      type: string
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                    observedGeneration:
                      description: The generation of the spec that the condition is about.
                      type: integer
                      minimum: 0
                      format: int64
                    lastTransitionTime:
                      description: When the status last changed.
                      type: string
                      format: date-time
                    reason:
                      description: The cause in one CamelCase word, for programs.
                      type: string
                      minLength: 1
                      maxLength: 1024
                    message:
                      description: The cause in a sentence, for people.
                      type: string
                      maxLength: 32768

# Written by `make generate` from the declarations in api/codec.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: reservationschedules.berth.dev
  labels:
    app.kubernetes.io/name: berth
spec:
  group: berth.dev
  scope: Namespaced
  names:
    kind: ReservationSchedule
    listKind: ReservationScheduleList
    plural: reservationschedules
    singular: reservationschedule
    shortNames:
    - rsvs
    categories:
    - berth
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Schedule
      type: string
      jsonPath: ".spec.schedule"
    - name: Zone
      type: string
      jsonPath: ".spec.timeZone"
    - name: Duration
      type: string
      jsonPath: ".spec.duration"
    - name: Next
      type: string
      jsonPath: ".status.nextStart"
    - name: Reason
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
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
        description: A ReservationSchedule makes a Reservation for each of its windows, as a CronJob makes Jobs.
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: When to hold what.
            type: object
            required:
            - schedule
            - duration
            - template
            properties:
              schedule:
                description: When each window starts, in a CronJob's syntax, such as 0 8 * * 1-5.
                type: string
                minLength: 1
                maxLength: 256
              timeZone:
                description: The zone of those times, such as Europe/Berlin.
                type: string
                minLength: 1
                maxLength: 64
                default: UTC
              duration:
                description: How long each window lasts, such as 10h. Windows must not overlap.
                type: string
                maxLength: 64
                x-kubernetes-validations:
                - rule: self.matches('^(0|(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|ms|s|m|h|d))+)$')
                  message: must be a duration such as 90s, 1h30m or 7d
              template:
                description: What each window holds. An edit changes the windows that have yet to start.
                type: object
                required:
                - spec
                properties:
                  metadata:
                    description: For each Reservation.
                    type: object
                    properties:
                      labels:
                        description: Its labels.
                        type: object
                        additionalProperties:
                          type: string
                      annotations:
                        description: Its annotations.
                        type: object
                        additionalProperties:
                          type: string
                  spec:
                    description: A Reservation's spec, without startAt, ttl and expiresAt.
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
                    - rule: "!(has(self.firm) && self.firm) || has(self.atEnd) && self.atEnd == 'Evict'"
                      message: "a firm schedule needs atEnd: Evict, or each window would block the next"
                      fieldPath: ".atEnd"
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
                      leadTime:
                        description: How long before each window to begin.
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
              ahead:
                description: The number of windows to make in advance. Any whose leadTime has begun is made too.
                type: integer
                minimum: 0
                maximum: 100
                format: int32
                default: 2
              suspend:
                description: Make no windows, and delete those that have yet to start.
                type: boolean
              historyLimit:
                description: The number of past windows to keep.
                type: integer
                minimum: 0
                maximum: 100
                format: int32
                default: 3
          status:
            description: What Berth has made of it.
            type: object
            properties:
              observedGeneration:
                description: The generation of the spec that this status is about.
                type: integer
                format: int64
              lastStart:
                description: The start of the latest window that has opened. Berth doesn't make that one again.
                type: string
                format: date-time
              nextStart:
                description: The start of the next window.
                type: string
                format: date-time
              conditions:
                description: Ready is True while Berth can make its windows, whether or not they find room.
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

# Written by `make generate` from the declarations in api/codec.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: capacityshares.berth.dev
  labels:
    app.kubernetes.io/name: berth
spec:
  group: berth.dev
  scope: Cluster
  names:
    kind: CapacityShare
    listKind: CapacityShareList
    plural: capacityshares
    singular: capacityshare
    shortNames:
    - share
    - shares
    categories:
    - berth
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: CPU
      type: string
      jsonPath: ".status.offered.cpu"
    - name: Memory
      type: string
      jsonPath: ".status.offered.memory"
    - name: Verdict
      type: string
      jsonPath: ".status.verdict"
    - name: Ready
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
    - name: Age
      type: date
      jsonPath: ".metadata.creationTimestamp"
    - name: Message
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: A CapacityShare keeps an offer of some of this cluster's room in another cluster, the consumer. Deleting it withdraws the offer.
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
            description: What is offered, and to whom.
            type: object
            required:
            - clusterId
            - kubeConfigRef
            - namespace
            x-kubernetes-validations:
            - rule: "!has(self.reservation) || !has(self.percentage)"
              message: a reservation is offered whole, so percentage may not be set
            properties:
              clusterId:
                description: What the consumer calls this cluster. It also names the offer, and the Secret beside it that leads here. Immutable.
                type: string
                maxLength: 58
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: clusterId is immutable
              kubeConfigRef:
                description: The Secret in Berth's namespace whose key kubeconfig leads to the consumer. A ResourceOffer goes into the namespace that the kubeconfig names.
                type: object
                required:
                - name
                properties:
                  name:
                    description: The Secret's name.
                    type: string
                    minLength: 1
                    maxLength: 253
              offerKind:
                description: The kind of the offer. Immutable.
                type: string
                enum:
                - ResourceOffer
                - Advertisement
                default: ResourceOffer
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: offerKind is immutable
              namespace:
                description: Where the consumer's pods run here. Pods in it don't count against the offer.
                type: string
                minLength: 1
                maxLength: 63
              percentage:
                description: How much of what is free to offer, rounded down. 30 unless resources or reservation is set.
                type: integer
                minimum: 0
                maximum: 100
                format: int32
              resources:
                description: Fixed amounts, as far as they are free. They override percentage.
                type: object
                maxProperties: 64
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: "^[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
              reservation:
                description: Offer exactly what this Pool Reservation in the namespace holds. One of its owners must select the label berth.dev/twin=true.
                type: string
                minLength: 1
                maxLength: 253
              nodeSelector:
                description: Only nodes with these labels count, and the consumer's pods go there.
                type: object
                maxProperties: 32
                additionalProperties:
                  type: string
              toleratedTaints:
                description: Keys of taints that the consumer's pods tolerate. Nodes with others don't count.
                type: array
                maxItems: 32
                x-kubernetes-list-type: set
                items:
                  type: string
                  minLength: 1
                  maxLength: 317
              priorityClassName:
                description: The PriorityClass of the consumer's pods. The namespace's quota must allow it.
                type: string
                minLength: 1
                maxLength: 253
              allowHolds:
                description: Tells the consumer that it may keep Reservations in the namespace, for which it needs the rights too. They end with the offer. It has no effect with reservation.
                type: boolean
              prices:
                description: The price of each resource, per hour of a core, a GiB or a device.
                type: object
                maxProperties: 64
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: "^[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
              labels:
                description: Labels for the consumer's virtual node.
                type: object
                maxProperties: 64
                additionalProperties:
                  type: string
              limitRange:
                description: The least and the most that a pod or a container may ask for.
                type: object
                required:
                - limits
                properties:
                  limits:
                    description: One entry for each type.
                    type: array
                    maxItems: 2
                    items:
                      type: object
                      required:
                      - type
                      properties:
                        type:
                          description: What is limited.
                          type: string
                          enum:
                          - Pod
                          - Container
                        min:
                          description: The least that it may ask for.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: "^[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
                        max:
                          description: The most that it may ask for.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: "^[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
              ttl:
                description: How long the offer lasts unless it is renewed, which it is at a third of that.
                type: string
                maxLength: 32
                pattern: "^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$"
                default: "30m"
          status:
            description: The offer as the consumer last had it.
            type: object
            properties:
              observedGeneration:
                description: The generation of the spec that this status is about.
                type: integer
                format: int64
              verdict:
                description: What the consumer made of the offer. Empty while it has not decided.
                type: string
                enum:
                - ""
                - Accepted
                - Refused
              offered:
                description: The capacity on offer.
                type: object
                additionalProperties:
                  type: string
              expiresAt:
                description: When the offer expires, unless it is renewed.
                type: string
                format: date-time
              conditions:
                description: Ready is True while the consumer has an up-to-date offer.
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

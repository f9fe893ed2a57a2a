# Written by `make generate` from the declarations in api/codec.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: advertisements.sharing.liqo.io
  labels:
    app.kubernetes.io/name: berth
spec:
  group: sharing.liqo.io
  scope: Cluster
  names:
    kind: Advertisement
    listKind: AdvertisementList
    plural: advertisements
    singular: advertisement
    shortNames:
    - adv
    categories:
    - berth
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Status
      type: string
      jsonPath: ".status.advertisementStatus"
    - name: Expiration
      type: string
      jsonPath: ".spec.timeToLive"
    - name: VkCreated
      type: boolean
      jsonPath: ".status.vkCreated"
    - name: Ready
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
    - name: Reason
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
    - name: Node
      type: string
      jsonPath: ".status.vnodeReference.name"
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
        description: An Advertisement is another cluster's offer of capacity. Once accepted, it appears as a virtual node. The schema is that of Liqo v0.2.1, plus conditions.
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
            description: What is offered, by whom and until when.
            type: object
            required:
            - clusterId
            - kubeConfigRef
            - timestamp
            - timeToLive
            properties:
              clusterId:
                description: Names the offering cluster. Its node is called liqo-<clusterId>. Immutable.
                type: string
                maxLength: 58
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: clusterId is immutable
              kubeConfigRef:
                description: The Secret whose key kubeconfig leads to the offering cluster. It may hold only inline credentials and an https server.
                type: object
                properties:
                  name:
                    description: The Secret's name.
                    type: string
                    maxLength: 253
                  namespace:
                    description: If set, it must be a ResourceOffer's own, or Berth's for an Advertisement.
                    type: string
                    maxLength: 63
              timestamp:
                description: When the offer was made or last refreshed.
                type: string
                format: date-time
              timeToLive:
                description: The instant at which the offer expires, unless it is refreshed before.
                type: string
                format: date-time
              resourceQuota:
                description: The capacity on offer.
                type: object
                properties:
                  hard:
                    description: The node's allocatable resources, with 110 pods unless stated.
                    type: object
                    maxProperties: 128
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: "^[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
                  scopes:
                    description: As in a ResourceQuota. Berth does not read it.
                    type: array
                    items:
                      type: string
                  scopeSelector:
                    description: As in a ResourceQuota. Berth does not read it.
                    type: object
                    properties:
                      matchExpressions:
                        type: array
                        items:
                          type: object
                          required:
                          - scopeName
                          - operator
                          properties:
                            scopeName:
                              type: string
                            operator:
                              type: string
                            values:
                              type: array
                              items:
                                type: string
              prices:
                description: The price of each resource, per hour of a core, a GiB or a device.
                type: object
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: "^[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
              labels:
                description: Labels for the node. Only those that the OfferPolicy allows reach it.
                type: object
                maxProperties: 128
                additionalProperties:
                  type: string
              images:
                description: Images that the offering cluster already has. The node lists the first 50.
                type: array
                items:
                  type: object
                  required:
                  - names
                  properties:
                    names:
                      description: The names that the image goes by.
                      type: array
                      items:
                        type: string
                    sizeBytes:
                      description: The image's size.
                      type: integer
                      minimum: 0
                      format: int64
              limitRange:
                description: Limits on single pods and containers, as in a LimitRange. Berth honours min and max.
                type: object
                required:
                - limits
                properties:
                  limits:
                    description: One entry for each type.
                    type: array
                    items:
                      type: object
                      required:
                      - type
                      properties:
                        type:
                          description: What is limited.
                          type: string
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
                        default:
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: "^[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
                        defaultRequest:
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: "^[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
                        maxLimitRequestRatio:
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: "^[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
              neighbors:
                description: The offering cluster's own virtual nodes and their sizes. Berth does not read it.
                type: object
                additionalProperties:
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    pattern: "^[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
              properties:
                description: Free-form facts about the offer. Berth reads those under berth.dev.
                type: object
                additionalProperties:
                  type: string
          status:
            description: What this cluster made of the offer. The offer's author needs no right to write it.
            type: object
            required:
            - advertisementStatus
            - vkCreated
            properties:
              advertisementStatus:
                description: The verdict. Empty while the offer waits for one.
                type: string
                enum:
                - ""
                - Accepted
                - Refused
              vkCreated:
                description: Whether Berth runs a virtual node for the offer.
                type: boolean
              vkReference:
                description: The Deployment that runs the virtual node, which is Berth's own.
                type: object
                properties:
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Its namespace.
                    type: string
              vnodeReference:
                description: The virtual node.
                type: object
                properties:
                  name:
                    description: Its name.
                    type: string
              conditions:
                description: Accepted gives the reason for the verdict. Ready is True while the offer is accepted and its cluster answers.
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

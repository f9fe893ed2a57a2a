# Written by `make generate` from the declarations in api/codec.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: offerpolicies.berth.dev
  labels:
    app.kubernetes.io/name: berth
spec:
  group: berth.dev
  scope: Cluster
  names:
    kind: OfferPolicy
    listKind: OfferPolicyList
    plural: offerpolicies
    singular: offerpolicy
    shortNames:
    - opol
    categories:
    - berth
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Policy
      type: string
      jsonPath: ".spec.acceptPolicy"
    - name: Max
      type: integer
      jsonPath: ".spec.maxAccepted"
    - name: Accepted
      type: integer
      jsonPath: ".status.accepted"
    - name: Ready
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
    - name: Age
      type: date
      jsonPath: ".metadata.creationTimestamp"
    schema:
      openAPIV3Schema:
        type: object
        description: The OfferPolicy named default decides which Advertisements and ResourceOffers this cluster accepts, and how far it trusts them. Without one, the defaults apply.
        x-kubernetes-validations:
        - rule: self.metadata.name == 'default'
          message: the only OfferPolicy that Berth reads is named default
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The rules. A change applies at once, to accepted offers too, except that neither acceptPolicy, approved nor maxAccepted revokes an acceptance.
            type: object
            properties:
              acceptPolicy:
                description: AutoAcceptMax accepts offers that pass the other rules. Manual also wants them listed in approved.
                type: string
                enum:
                - AutoAcceptMax
                - Manual
                default: AutoAcceptMax
              maxAccepted:
                description: The most offers to accept at once; no limit if absent. Lowering it revokes nothing. A freed place goes to the cheapest offer, then the oldest.
                type: integer
                minimum: 0
                format: int32
              allowedClusters:
                description: The clusterIds to accept offers from. Absent allows all; empty allows none.
                type: array
                maxItems: 1024
                x-kubernetes-list-type: set
                items:
                  type: string
                  maxLength: 58
                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
              maxPrices:
                description: The highest price to accept for each resource, per hour of a core, a GiB or a device.
                type: object
                maxProperties: 64
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: "^[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
              allowedLabels:
                description: The label keys that an offer may put on its node; a final * matches any ending. If absent, kubernetes.io/os, kubernetes.io/arch and every key outside kubernetes.io and k8s.io. Labels that grant a role or a restriction are never allowed.
                type: array
                maxItems: 256
                x-kubernetes-list-type: set
                items:
                  type: string
                  minLength: 1
                  maxLength: 317
              allowedServers:
                description: The addresses or CIDR ranges that a peer's API server may resolve to. Absent allows all; empty allows none. Link-local addresses are never allowed, and loopback ones only with --allow-loopback-peers.
                type: array
                maxItems: 256
                x-kubernetes-list-type: set
                items:
                  type: string
                  minLength: 2
                  maxLength: 49
              unschedulableTimeout:
                description: How long a pod may wait on a virtual node because the peer refuses it or has no room. A pod that has a controller is then failed, so that it is placed again. 5m if absent; 0s waits for ever.
                type: string
                maxLength: 32
                pattern: "^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$"
              drainTimeout:
                description: How long pods may run on once their offer has expired or was withdrawn, while the peer's API server answers. 1h if absent.
                type: string
                maxLength: 32
                pattern: "^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$"
              approved:
                description: The offers that may be accepted under Manual, or though no admin is behind their namespace.
                type: array
                maxItems: 1024
                items:
                  type: object
                  required:
                  - name
                  - clusterId
                  properties:
                    name:
                      description: The offer's name.
                      type: string
                      minLength: 1
                      maxLength: 253
                    namespace:
                      description: The namespace of a ResourceOffer. Absent for an Advertisement.
                      type: string
                      maxLength: 63
                    clusterId:
                      description: The offer's clusterId.
                      type: string
                      maxLength: 58
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
              refused:
                description: The offers to refuse under either policy, even if they are approved. An entry without a namespace applies in every namespace.
                type: array
                maxItems: 1024
                items:
                  type: object
                  required:
                  - name
                  - clusterId
                  properties:
                    name:
                      description: The offer's name.
                      type: string
                      minLength: 1
                      maxLength: 253
                    namespace:
                      description: The namespace of a ResourceOffer. Absent for an Advertisement.
                      type: string
                      maxLength: 63
                    clusterId:
                      description: The offer's clusterId.
                      type: string
                      maxLength: 58
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
            default: {}
          status:
            description: Whether the policy is in force.
            type: object
            properties:
              observedGeneration:
                description: The generation of the spec that this status is about.
                type: integer
                format: int64
              accepted:
                description: The number of accepted offers.
                type: integer
                format: int32
              conditions:
                description: Ready is True while this spec is in force. While it is False, accepted offers stay and no other is accepted.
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

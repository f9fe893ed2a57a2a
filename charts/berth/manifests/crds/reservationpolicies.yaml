# Written by `make generate` from the declarations in api/codec.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: reservationpolicies.berth.dev
  labels:
    app.kubernetes.io/name: berth
spec:
  group: berth.dev
  scope: Cluster
  names:
    kind: ReservationPolicy
    listKind: ReservationPolicyList
    plural: reservationpolicies
    singular: reservationpolicy
    shortNames:
    - rsvpolicy
    categories:
    - berth
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Max held
      type: string
      jsonPath: ".spec.maxHeld"
    - name: Max lifetime
      type: string
      jsonPath: ".spec.maxLifetime"
    - name: Max priority
      type: integer
      jsonPath: ".spec.maxPriority"
    - name: Age
      type: date
      jsonPath: ".metadata.creationTimestamp"
    schema:
      openAPIV3Schema:
        type: object
        description: A ReservationPolicy caps the Reservations of each namespace that it selects, holds on delete included. Where several select a namespace, all apply.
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
            description: Which namespaces, and their caps.
            type: object
            properties:
              namespaceSelector:
                description: Namespaces with these labels. Without it, all.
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
              maxHeld:
                description: The most that one namespace's slots may hold together, by resource; each slot is one of its pods. 0 forbids. For these resources, holds don't count against ResourceQuotas.
                type: object
                maxProperties: 64
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
              maxLifetime:
                description: A Reservation expires at the latest this long after it began to hold.
                type: string
                maxLength: 64
                x-kubernetes-validations:
                - rule: self.matches('^(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|ms|s|m|h|d))+$')
                  message: must be a duration such as 90s, 1h30m or 7d
              maxPriority:
                description: A Reservation whose PriorityClass is higher has this priority instead. Up to it, a Reservation may have a class that the namespace's pods may not.
                type: integer
                format: int32

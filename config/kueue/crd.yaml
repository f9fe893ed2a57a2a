# ProvisioningRequest, for a cluster that doesn't have Cluster Autoscaler's definition of it. Use
# `kubectl create`, which never replaces that one. The kind is not Berth's, so no uninstall removes it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: provisioningrequests.autoscaling.x-k8s.io
spec:
  group: autoscaling.x-k8s.io
  scope: Namespaced
  names: {kind: ProvisioningRequest, plural: provisioningrequests, shortNames: [provreq]}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns:
    - {name: Class, type: string, jsonPath: .spec.provisioningClassName}
    - {name: Provisioned, type: string, jsonPath: '.status.conditions[?(@.type=="Provisioned")].status'}
    - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Provisioned")].reason'}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: Asks for room for sets of pods that don't exist yet.
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [provisioningClassName, podSets]
            x-kubernetes-validations:
            - {rule: self == oldSelf, message: a request can't be edited; delete it and make another}
            properties:
              provisioningClassName:
                description: Who serves the request. Berth's class is hold.berth.dev.
                type: string
                maxLength: 253
              parameters:
                description: Settings of that class. Berth reads ValidUntilSeconds.
                type: object
                maxProperties: 100
                additionalProperties: {type: string, maxLength: 255}
              podSets:
                description: Each is a number of pods like a PodTemplate of this namespace.
                type: array
                minItems: 1
                maxItems: 32
                items:
                  type: object
                  required: [podTemplateRef, count]
                  properties:
                    count: {type: integer, format: int32, minimum: 1}
                    podTemplateRef:
                      type: object
                      required: [name]
                      properties:
                        name: {type: string, maxLength: 253}
          status:
            type: object
            properties:
              conditions:
                description: Berth writes Accepted, Provisioned, Failed and BookingExpired.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type, status, reason, message, lastTransitionTime]
                  properties:
                    type: {type: string}
                    status: {type: string, enum: ["True", "False", Unknown]}
                    reason: {type: string, minLength: 1}
                    message: {type: string, maxLength: 32768}
                    lastTransitionTime: {type: string, format: date-time}
                    observedGeneration: {type: integer, format: int64}
              provisioningClassDetails:
                description: What other classes have to add. Berth writes nothing here.
                type: object
                additionalProperties: {type: string}

apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: racks.example.com
spec:
  group: example.com
  names: {kind: Rack, plural: racks}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [watts]
            properties:
              watts:
                description: The most that the pods on the rack's nodes may draw together.
                type: integer
                minimum: 0

# Written by `make generate` from the declarations in api/codec.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: schedulerprofiles.berth.dev
  labels:
    app.kubernetes.io/name: berth
spec:
  group: berth.dev
  scope: Cluster
  names:
    kind: SchedulerProfile
    listKind: SchedulerProfileList
    plural: schedulerprofiles
    singular: schedulerprofile
    shortNames:
    - sprof
    categories:
    - berth
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Ready
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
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
        description: A SchedulerProfile adds a scheduler to Berth, or changes one, without a restart. Pods choose it by giving its name as their schedulerName.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: One entry of a KubeSchedulerConfiguration's profiles, merged over the built-in profile.
            type: object
            properties:
              plugins:
                description: The plugins to add or remove at each extension point. multiPoint stands for every point that a plugin implements.
                type: object
                properties:
                  multiPoint:
                    description: Changes to the built-in profile's plugins at this extension point.
                    type: object
                    properties:
                      enabled:
                        description: Plugins to add, or to give another weight.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                      disabled:
                        description: Plugins to remove. The name "*" removes all the built-in ones.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                  preEnqueue:
                    description: Changes to the built-in profile's plugins at this extension point.
                    type: object
                    properties:
                      enabled:
                        description: Plugins to add, or to give another weight.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                      disabled:
                        description: Plugins to remove. The name "*" removes all the built-in ones.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                  queueSort:
                    description: Changes to the built-in profile's plugins at this extension point.
                    type: object
                    properties:
                      enabled:
                        description: Plugins to add, or to give another weight.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                      disabled:
                        description: Plugins to remove. The name "*" removes all the built-in ones.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                  preFilter:
                    description: Changes to the built-in profile's plugins at this extension point.
                    type: object
                    properties:
                      enabled:
                        description: Plugins to add, or to give another weight.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                      disabled:
                        description: Plugins to remove. The name "*" removes all the built-in ones.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                  filter:
                    description: Changes to the built-in profile's plugins at this extension point.
                    type: object
                    properties:
                      enabled:
                        description: Plugins to add, or to give another weight.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                      disabled:
                        description: Plugins to remove. The name "*" removes all the built-in ones.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                  postFilter:
                    description: Changes to the built-in profile's plugins at this extension point.
                    type: object
                    properties:
                      enabled:
                        description: Plugins to add, or to give another weight.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                      disabled:
                        description: Plugins to remove. The name "*" removes all the built-in ones.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                  preScore:
                    description: Changes to the built-in profile's plugins at this extension point.
                    type: object
                    properties:
                      enabled:
                        description: Plugins to add, or to give another weight.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                      disabled:
                        description: Plugins to remove. The name "*" removes all the built-in ones.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                  score:
                    description: Changes to the built-in profile's plugins at this extension point.
                    type: object
                    properties:
                      enabled:
                        description: Plugins to add, or to give another weight.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                      disabled:
                        description: Plugins to remove. The name "*" removes all the built-in ones.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                  reserve:
                    description: Changes to the built-in profile's plugins at this extension point.
                    type: object
                    properties:
                      enabled:
                        description: Plugins to add, or to give another weight.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                      disabled:
                        description: Plugins to remove. The name "*" removes all the built-in ones.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                  permit:
                    description: Changes to the built-in profile's plugins at this extension point.
                    type: object
                    properties:
                      enabled:
                        description: Plugins to add, or to give another weight.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                      disabled:
                        description: Plugins to remove. The name "*" removes all the built-in ones.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                  preBind:
                    description: Changes to the built-in profile's plugins at this extension point.
                    type: object
                    properties:
                      enabled:
                        description: Plugins to add, or to give another weight.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                      disabled:
                        description: Plugins to remove. The name "*" removes all the built-in ones.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                  bind:
                    description: Changes to the built-in profile's plugins at this extension point.
                    type: object
                    properties:
                      enabled:
                        description: Plugins to add, or to give another weight.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                      disabled:
                        description: Plugins to remove. The name "*" removes all the built-in ones.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                  postBind:
                    description: Changes to the built-in profile's plugins at this extension point.
                    type: object
                    properties:
                      enabled:
                        description: Plugins to add, or to give another weight.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
                      disabled:
                        description: Plugins to remove. The name "*" removes all the built-in ones.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              description: The plugin's name.
                              type: string
                              minLength: 1
                              maxLength: 128
                            weight:
                              description: What the plugin's score is multiplied by.
                              type: integer
                              minimum: 0
                              format: int32
              pluginConfig:
                description: Arguments for plugins. A plugin without an entry uses its defaults.
                type: array
                maxItems: 64
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                items:
                  type: object
                  required:
                  - name
                  properties:
                    name:
                      description: The plugin's name.
                      type: string
                      minLength: 1
                      maxLength: 128
                    args:
                      description: The plugin's arguments, which Berth's webhook checks field by field.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
              percentageOfNodesToScore:
                description: Accepted as kube-scheduler accepts it. Berth always scores every node.
                type: integer
                minimum: 0
                maximum: 100
                format: int32
            default: {}
          status:
            description: Whether the profile is in use.
            type: object
            properties:
              observedGeneration:
                description: The generation of the spec that this status is about.
                type: integer
                format: int64
              runningSpec:
                description: The last good spec, as JSON. It stays in use across restarts while the spec has an error.
                type: string
              conditions:
                description: Ready is True once pods are scheduled with this spec. If it is False, the last good spec stays in use.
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

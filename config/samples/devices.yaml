# Eight H100s on one node for a day, through Dynamic Resource Allocation. See docs/recipes.md.
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata:
  name: h100s
spec:
  firm: true
  startAt: "2099-01-05T08:00:00Z"
  ttl: 24h
  atEnd: Evict
  reuse: Pool
  resources: {cpu: "32", memory: 256Gi}
  devices:
  - deviceClassName: gpu.nvidia.com
    count: 8
    selectors:
    - cel: {expression: "device.attributes['gpu.nvidia.com'].productName.contains('H100')"}
  owners:
  - selector: {matchLabels: {app: train}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: eight-h100s
spec:
  spec:
    devices:
      requests:
      - name: gpus
        exactly:
          deviceClassName: gpu.nvidia.com
          count: 8
          selectors:
          - cel: {expression: "device.attributes['gpu.nvidia.com'].productName.contains('H100')"}

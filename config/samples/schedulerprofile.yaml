# Schedules pods with `schedulerName: streaming`, and weighs spare bandwidth more heavily.
apiVersion: berth.dev/v1alpha1
kind: SchedulerProfile
metadata:
  name: streaming
spec:
  plugins:
    score:
      enabled:
      - {name: NodeBandwidthFit, weight: 5}
  pluginConfig:
  - name: NodeBandwidthFit
    args: {nodeBandwidth: 10G, reservedBandwidthForSystem: 500M}

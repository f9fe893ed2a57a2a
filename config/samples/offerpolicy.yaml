# Accepts up to three offers that ask no more than 0.05 for an hour of a core.
apiVersion: berth.dev/v1alpha1
kind: OfferPolicy
metadata:
  name: default
spec:
  acceptPolicy: AutoAcceptMax
  maxAccepted: 3
  maxPrices: {cpu: "0.05"}
  allowedLabels: [topology.kubernetes.io/region, example.com/*]
  # A ResourceOffer needs this unless its namespace is Berth's, or is labelled berth.dev/peer=true.
  approved: [{namespace: default, name: west, clusterId: west}]

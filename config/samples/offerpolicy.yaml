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

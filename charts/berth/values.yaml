# These defaults give config/default.

# There is no published image, so name your own. Shields and `helm uninstall` run it too.
image:
  repository: berth
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
# Such as [{name: registry}], in Berth's namespace.
imagePullSecrets: []

# One replica leads, and all serve the webhooks.
replicas: 2
resources:
  requests: {cpu: 100m, memory: 128Mi}
# Added to kubernetes.io/os: linux.
nodeSelector: {}
tolerations: []
podAnnotations: {}
# More flags for `berth run`, such as [--log-format=json].
extraArgs: []

offers:
  # With false, this is config/reservations-only.
  enabled: true

# For an API server that has --kubelet-certificate-authority. With kubernetes.io/kubelet-serving and
# true, this is config/signed-kubelet.
kubeletCertificate:
  # Who is asked to sign the certificate of virtual nodes. If empty, it is self-signed.
  signerName: ""
  # With true, Berth approves its own requests, and gets the right to approve any to that signer.
  approve: false

journal:
  # With true, this is config/persistent-journal: each replica is a Deployment with a volume.
  persistent: false
  size: 1Gi
  # If empty, the cluster's default one.
  storageClassName: ""

prometheus:
  # With true, this is config/prometheus. It needs the Prometheus Operator's CRDs.
  enabled: false
  # For the ServiceMonitor, the alerts and the dashboard, such as {release: kube-prometheus-stack}.
  labels: {}

kueue:
  # With true, this is config/kueue: the AdmissionCheck `berth`. It needs Kueue's CRDs.
  enabled: false

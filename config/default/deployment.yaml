apiVersion: apps/v1
kind: Deployment
metadata:
  name: berth
  namespace: berth-system
spec:
  # One replica leads; both serve the webhook.
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: berth
  template:
    metadata:
      labels:
        app.kubernetes.io/name: berth
    spec:
      serviceAccountName: berth
      priorityClassName: system-cluster-critical
      nodeSelector:
        kubernetes.io/os: linux
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm:
              topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  app.kubernetes.io/name: berth
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
        sysctls:
        # Lets it listen on 443 without a capability. Restricted Pod Security allows this one.
        - {name: net.ipv4.ip_unprivileged_port_start, value: "443"}
      containers:
      - name: berth
        image: berth
        imagePullPolicy: IfNotPresent
        command: [berth, run]
        args:
        - --namespace=$(POD_NAMESPACE)
        - --http-address=:8080
        # A private GKE control plane reaches pods only on ports 443 and 10250.
        - --webhook-address=:443
        # The brackets are for an IPv6 address, and don't harm another.
        - --kubelet-address=[$(POD_IP)]:10250
        - --journal=/var/lib/berth/journal.db
        - --journal-address=:8081
        env:
        - name: POD_NAMESPACE
          valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
        - name: POD_IP
          valueFrom: {fieldRef: {fieldPath: status.podIP}}
        ports:
        - {name: http, containerPort: 8080}
        - {name: journal, containerPort: 8081}
        - {name: webhook, containerPort: 443}
        - {name: kubelet, containerPort: 10250}
        volumeMounts:
        - {name: journal, mountPath: /var/lib/berth}
        livenessProbe:
          httpGet: {path: /healthz, port: http}
        readinessProbe:
          httpGet: {path: /readyz, port: http}
          periodSeconds: 2
        lifecycle:
          # Keep answering until every API server has seen this pod leave the Service.
          preStop:
            sleep: {seconds: 5}
        # No limits: memory grows with the cluster, and a throttled leader loses its Lease.
        resources:
          requests: {cpu: 100m, memory: 128Mi}
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
      volumes:
      # Twice --journal-max-size, since a pod that passes this limit is evicted.
      - {name: journal, emptyDir: {sizeLimit: 512Mi}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: berth
  namespace: berth-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: berth

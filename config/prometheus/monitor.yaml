apiVersion: v1
kind: Service
metadata:
  name: berth-metrics
  namespace: berth-system
  labels:
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: berth
  ports:
  - {name: http, port: 8080, targetPort: http}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: berth
  namespace: berth-system
spec:
  # Gives every series job="berth".
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: berth
      app.kubernetes.io/component: metrics
  endpoints:
  - port: http
    # Otherwise Berth's namespace would replace the `namespace` of a Reservation's series.
    honorLabels: true

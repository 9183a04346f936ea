apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9100"
        prometheus.io/path: /metrics
    spec:
      terminationGracePeriodSeconds: 150 # the drain, and time to leave the group
      containers:
        - name: vlogmine
          env:
            - {name: VLOGMINE_KAFKA__DRAIN_SECONDS, value: "120"}
          ports:
            - {name: metrics, containerPort: 9100}
          startupProbe:
            tcpSocket: {port: metrics}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /ready, port: metrics}
            timeoutSeconds: 5
          # Not /ready or /metrics: a service waits out a server's outage, which no restart mends.
          livenessProbe:
            tcpSocket: {port: metrics}
            periodSeconds: 30
            timeoutSeconds: 5

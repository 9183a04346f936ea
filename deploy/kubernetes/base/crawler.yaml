# Its queue and quotas are in PostgreSQL. A download needs twice its size in /tmp.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: crawler
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: crawler}
  template:
    metadata:
      labels: {app.kubernetes.io/component: crawler}
    spec:
      containers:
        - name: vlogmine
          image: vlogmine/crawler
          resources:
            requests: {cpu: 250m, memory: 512Mi, ephemeral-storage: 17Gi}
            limits: {memory: 2Gi}

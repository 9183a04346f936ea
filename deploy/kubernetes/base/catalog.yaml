apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: catalog}
  template:
    metadata:
      labels: {app.kubernetes.io/component: catalog}
    spec:
      containers:
        - name: vlogmine
          image: vlogmine/catalog
          resources:
            requests: {cpu: 500m, memory: 512Mi, ephemeral-storage: 10Gi}
            limits: {memory: 2Gi}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: segmenter
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: segmenter}
  template:
    metadata:
      labels: {app.kubernetes.io/component: segmenter}
    spec:
      containers:
        - name: vlogmine
          image: vlogmine/segmenter
          resources:
            requests: {cpu: "1", memory: 512Mi, ephemeral-storage: 10Gi}
            limits: {memory: 2Gi}

# kubectl exec deploy/cli -- vlogmine status
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cli
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: cli}
  template:
    metadata:
      labels: {app.kubernetes.io/component: cli}
    spec:
      containers:
        - name: vlogmine
          image: vlogmine/cli
          args: [sleep, infinity]
          workingDir: /tmp
          resources:
            requests: {cpu: 50m, memory: 256Mi, ephemeral-storage: 10Gi}
            limits: {memory: 4Gi}
---
# The same for `train` and `evaluate`, which need PyTorch. Scale it to 1 for as long as you use it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: learning
spec:
  replicas: 0
  selector:
    matchLabels: {app.kubernetes.io/component: learning}
  template:
    metadata:
      labels: {app.kubernetes.io/component: learning}
    spec:
      containers:
        - name: vlogmine
          image: vlogmine/trainer
          args: [sleep, infinity]
          workingDir: /tmp
          resources:
            requests: {cpu: "2", memory: 4Gi, ephemeral-storage: 10Gi}
            limits: {memory: 16Gi}

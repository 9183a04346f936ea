apiVersion: apps/v1
kind: Deployment
metadata:
  name: ui
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: ui}
  template:
    metadata:
      labels: {app.kubernetes.io/component: ui}
    spec:
      containers:
        - name: vlogmine
          image: vlogmine/ui
          ports:
            - {name: http, containerPort: 8080}
          env:
            - name: VLOGMINE_UI__TOKEN
              valueFrom: {secretKeyRef: {name: vlogmine, key: ui-token}}
          resources:
            requests: {cpu: 250m, memory: 512Mi, ephemeral-storage: 10Gi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: ui
spec:
  selector: {app.kubernetes.io/component: ui}
  ports:
    - {name: http, port: 8080, targetPort: http}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: vlogmine
          env:
            - {name: VLOGMINE_GRPC__REMOTE, value: "classifier:50051"}
            - name: VLOGMINE_GRPC__TOKEN
              valueFrom: {secretKeyRef: {name: vlogmine, key: grpc-token}}

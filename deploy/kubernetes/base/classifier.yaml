# A StatefulSet, so that each copy downloads and builds the encoder once and not at every start.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: classifier
spec:
  podManagementPolicy: Parallel
  serviceName: classifier
  volumeClaimTemplates:
    - metadata: {name: cache}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 8Gi}}
  selector:
    matchLabels: {app.kubernetes.io/component: classifier}
  template:
    metadata:
      labels: {app.kubernetes.io/component: classifier}
    spec:
      containers:
        - name: vlogmine
          image: vlogmine/classifier
          ports:
            - {name: grpc, containerPort: 50051}
          env:
            - name: VLOGMINE_GRPC__TOKEN
              valueFrom: {secretKeyRef: {name: vlogmine, key: grpc-token}}
          resources:
            requests: {cpu: "2", memory: 1536Mi, ephemeral-storage: 2Gi}
            limits: {cpu: "4", memory: 4Gi} # it runs one encoder lane for each core of its limit
---
apiVersion: v1
kind: Service
metadata:
  name: classifier
spec:
  selector: {app.kubernetes.io/component: classifier}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}

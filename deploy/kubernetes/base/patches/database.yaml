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
            - name: VLOGMINE_CATALOG__DATABASE_URL
              valueFrom: {secretKeyRef: {name: vlogmine, key: database-url}}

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
            - name: VLOGMINE_KAFKA__SECURITY_PROTOCOL
              valueFrom: {configMapKeyRef: {name: vlogmine-kafka, key: protocol}}
            - name: VLOGMINE_KAFKA__SASL_MECHANISM
              valueFrom: {configMapKeyRef: {name: vlogmine-kafka, key: mechanism}}
            - name: VLOGMINE_KAFKA__USERNAME
              valueFrom: {secretKeyRef: {name: vlogmine-kafka, key: username}}
            - name: VLOGMINE_KAFKA__PASSWORD
              valueFrom: {secretKeyRef: {name: vlogmine-kafka, key: password}}
            - {name: VLOGMINE_KAFKA__CA_FILE, value: /etc/vlogmine/kafka/ca.pem}
          volumeMounts:
            - {name: kafka-ca, mountPath: /etc/vlogmine/kafka, readOnly: true}
      volumes:
        - name: kafka-ca
          secret: {secretName: vlogmine-kafka, items: [{key: ca.pem, path: ca.pem}]}

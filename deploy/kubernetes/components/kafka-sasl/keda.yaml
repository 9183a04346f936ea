apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: kafka
spec:
  configMapTargetRef:
    - {parameter: tls, name: vlogmine-kafka, key: keda-tls}
    - {parameter: sasl, name: vlogmine-kafka, key: keda-sasl}
  secretTargetRef:
    - {parameter: username, name: vlogmine-kafka, key: username}
    - {parameter: password, name: vlogmine-kafka, key: password}
    - {parameter: ca, name: vlogmine-kafka, key: ca.pem}

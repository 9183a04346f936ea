# Empty for a Kafka without a password; ../kafka-sasl fills it in.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: kafka
spec: {}

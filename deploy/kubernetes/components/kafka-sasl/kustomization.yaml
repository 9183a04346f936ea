# A Kafka that asks for SCRAM-SHA-512 over TLS. List it after ../autoscaling, if you use that.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: vlogmine-kafka
    options: {disableNameSuffixHash: true}
    literals:
      - protocol=SASL_SSL
      - mechanism=SCRAM-SHA-512
      # The same in KEDA's words; it calls PLAIN `plaintext`.
      - keda-tls=enable
      - keda-sasl=scram_sha512
patches:
  - path: pods.yaml
    target: {kind: Deployment|StatefulSet}
  - path: keda.yaml
    target: {kind: TriggerAuthentication}

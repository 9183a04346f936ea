# Needs NVIDIA's device plugin. The trainer service fits heads on the CPU, so it holds no GPU.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: gpu.yaml
    target: {kind: Deployment|StatefulSet, name: classifier|learning}
  - target: {kind: StatefulSet, name: classifier}
    patch: |-
      - {op: replace, path: /spec/template/spec/containers/0/image, value: vlogmine/classifier-cuda}
  - target: {kind: Deployment, name: learning}
    patch: |-
      - {op: replace, path: /spec/template/spec/containers/0/image, value: vlogmine/trainer-cuda}

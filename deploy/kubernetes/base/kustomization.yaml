# An overlay such as ../site adds the ConfigMaps vlogmine-servers and vlogmine-settings.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs: {app.kubernetes.io/name: vlogmine}
    includeSelectors: true
resources:
  - crawler.yaml
  - segmenter.yaml
  - classifier.yaml
  - catalog.yaml
  - trainer.yaml
  - ui.yaml
  - commands.yaml
patches:
  - path: patches/every-pod.yaml
    target: {kind: Deployment|StatefulSet}
  - path: patches/service.yaml
    target: {kind: Deployment|StatefulSet, name: crawler|segmenter|classifier|catalog|trainer|ui}
  - path: patches/database.yaml
    target: {kind: Deployment, name: crawler|catalog|ui|cli|learning}
  - path: patches/models.yaml
    target: {kind: Deployment, name: trainer|ui|cli|learning}
  - path: patches/source-keys.yaml
    target: {kind: Deployment, name: crawler|ui|cli}
  - path: patches/passing-cache.yaml
    target: {kind: Deployment}

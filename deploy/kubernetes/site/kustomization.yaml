# Your cluster's part: edit this file and settings.toml. docs/deploy.md lists the Secrets to make.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: vlogmine
resources:
  - ../base
components:
  - ../components/autoscaling
  # - ../components/gpu
  # - ../components/kafka-sasl
configMapGenerator:
  - name: vlogmine-servers
    literals:
      - VLOGMINE_KAFKA__SERVERS=kafka.example.org:9092
      - VLOGMINE_STORE__ENDPOINT=https://s3.example.org
      - VLOGMINE_STORE__BUCKET=vlogmine
  - name: vlogmine-settings
    files: [settings.toml]
images:
  - {name: vlogmine/crawler, newName: images.example.org/vlogmine/crawler, newTag: 0.3.0}
  - {name: vlogmine/segmenter, newName: images.example.org/vlogmine/segmenter, newTag: 0.3.0}
  - {name: vlogmine/classifier, newName: images.example.org/vlogmine/classifier, newTag: 0.3.0}
  - {name: vlogmine/classifier-cuda, newName: images.example.org/vlogmine/classifier-cuda, newTag: 0.3.0}
  - {name: vlogmine/catalog, newName: images.example.org/vlogmine/catalog, newTag: 0.3.0}
  - {name: vlogmine/trainer, newName: images.example.org/vlogmine/trainer, newTag: 0.3.0}
  - {name: vlogmine/trainer-cuda, newName: images.example.org/vlogmine/trainer-cuda, newTag: 0.3.0}
  - {name: vlogmine/ui, newName: images.example.org/vlogmine/ui, newTag: 0.3.0}
  - {name: vlogmine/cli, newName: images.example.org/vlogmine/cli, newTag: 0.3.0}

# Add COMPOSE_FILE=compose.yaml:compose.gpu.yaml to .env, then build and start as usual.
x-gpu: &gpu
  resources:
    reservations:
      devices:
        - {driver: nvidia, count: 1, capabilities: [gpu]}

services:
  classifier:
    image: vlogmine/classifier-cuda:0.3.0
    build: {target: classifier-cuda}
    deploy: *gpu
  trainer:
    image: vlogmine/trainer-cuda:0.3.0
    build: {target: trainer-cuda}
    deploy: *gpu
  learning:
    image: vlogmine/trainer-cuda:0.3.0
    deploy: *gpu

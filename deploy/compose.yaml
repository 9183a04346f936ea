# vlogmine and its servers on one machine. docs/deploy.md shows how to write the .env file it needs.
name: vlogmine

x-servers: &servers
  VLOGMINE_KAFKA__SERVERS: kafka:9092
  VLOGMINE_KAFKA__DRAIN_SECONDS: "120"
  VLOGMINE_STORE__KIND: s3
  VLOGMINE_STORE__ENDPOINT: http://s3:8333
  VLOGMINE_STORE__REGION: us-east-1
  VLOGMINE_STORE__ACCESS_KEY: vlogmine
  VLOGMINE_STORE__SECRET_KEY: &s3-secret ${S3_SECRET_KEY:?set it in deploy/.env}

x-database: &database
  VLOGMINE_CATALOG__DATABASE_URL: postgresql://vlogmine:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres:5432/vlogmine

x-models: &models
  VLOGMINE_GRPC__REMOTE: classifier:50051
  VLOGMINE_GRPC__TOKEN: &grpc-token ${GRPC_TOKEN:?set it in deploy/.env}

x-settings: &settings ./settings.toml:/workspace/settings.toml:ro

x-source-keys: &source-keys
  - {path: sources.env, required: false}

x-build: &build
  context: ..
  dockerfile: deploy/Dockerfile

x-lasting: &lasting
  restart: unless-stopped
  logging: {driver: local} # which rotates

x-health: &health
  interval: 15s
  timeout: 10s
  start_period: 5m

x-container: &container
  pull_policy: never # built here; a public image of the same name would be a stranger's
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [default, servers]
  # Volumes and not tmpfs, since whole videos pass through /tmp.
  volumes: [/tmp, /workspace, *settings]
  depends_on:
    kafka: {condition: service_healthy}
    s3: {condition: service_healthy}
    postgres: {condition: service_healthy}

x-service: &service
  <<: [*container, *lasting]
  stop_grace_period: 150s # the drain, and time to leave the group
  healthcheck: &ready
    <<: *health
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9100/ready')"]

x-commands: &commands
  <<: *container
  profiles: [commands]
  user: ${FILES_OWNER:-10001:10001}
  working_dir: /files
  volumes: [/tmp, /workspace, *settings, "commands-cache:/cache", "${FILES:-./files}:/files"]
  env_file: *source-keys
  environment:
    <<: [*servers, *database, *models]

services:
  crawler:
    <<: *service
    image: vlogmine/crawler:0.3.0
    build: {<<: *build, target: crawler}
    volumes: [/tmp, /cache, /workspace, *settings, "${FILES:-./files}:/files:ro"]
    env_file: *source-keys
    environment:
      <<: [*servers, *database]

  segmenter:
    <<: *service
    image: vlogmine/segmenter:0.3.0
    build: {<<: *build, target: segmenter}
    scale: ${SEGMENTERS:-2}
    environment: *servers

  classifier:
    <<: *service
    image: vlogmine/classifier:0.3.0
    build: {<<: *build, target: classifier}
    volumes: [/tmp, /workspace, *settings, "encoder:/cache"]
    ports: ["127.0.0.1:50051:50051"]
    environment:
      <<: *servers
      VLOGMINE_GRPC__TOKEN: *grpc-token
    healthcheck:
      <<: *ready
      start_period: 30m # its first start downloads the encoder

  catalog:
    <<: *service
    image: vlogmine/catalog:0.3.0
    build: {<<: *build, target: catalog}
    environment:
      <<: [*servers, *database]

  trainer:
    <<: *service
    image: vlogmine/trainer:0.3.0
    build: {<<: *build, target: trainer}
    volumes: [/tmp, /cache, /workspace, *settings]
    environment:
      <<: [*servers, *models]

  ui:
    <<: *service
    image: vlogmine/ui:0.3.0
    build: {<<: *build, target: ui}
    # Its Retry button sends a failed file again, which the store no longer holds.
    volumes: [/tmp, /cache, /workspace, *settings, "${FILES:-./files}:/files:ro"]
    env_file: *source-keys
    ports: ["127.0.0.1:8080:8080"]
    environment:
      <<: [*servers, *database, *models]
      VLOGMINE_UI__TOKEN: ${UI_TOKEN:?set it in deploy/.env}

  # docker compose run --rm cli vlogmine status
  cli:
    <<: *commands
    image: vlogmine/cli:0.3.0
    build: {<<: *build, target: cli}

  # The same for `train` and `evaluate`, which need PyTorch.
  learning:
    <<: *commands
    image: vlogmine/trainer:0.3.0
    command: [vlogmine, train]

  kafka:
    <<: *lasting
    image: apache/kafka:4.3.2
    networks: [servers]
    volumes: ["kafka:/var/lib/kafka/data"]
    stop_grace_period: 60s
    environment:
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_NODE_ID: "1"
      KAFKA_LISTENERS: PLAINTEXT://0.0.0.0:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # With no replica, only the disk keeps a confirmed event through a power cut.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: "1"
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: "1"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_OFFSETS_RETENTION_MINUTES: "525600" # a year, to outlast the events
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/9092"]

  s3:
    <<: *lasting
    image: chrislusf/seaweedfs:4.18
    networks: [servers]
    volumes: ["s3:/data"]
    command:
      - server
      - -dir=/data
      # The other parts ask for no password, so only S3 listens beyond the container.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.peers=none
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -volume.preStopSeconds=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.iam=false
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: vlogmine
      AWS_SECRET_ACCESS_KEY: *s3-secret
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8333/healthz"]

  postgres:
    <<: *lasting
    image: postgres:17.10-alpine
    networks: [servers]
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256m
    environment:
      POSTGRES_USER: vlogmine
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    healthcheck:
      <<: *health
      # Over TCP, since the server that makes the database listens on its socket alone.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, vlogmine]

  prometheus:
    <<: *lasting
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      # One by one, since alerts.yml is a link to the rules that `up` uses too.
      - ./prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *lasting
    image: grafana/grafana:12.1.1
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/var/lib/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in deploy/.env}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:3000/api/health"]

networks:
  # Kafka has no password here, so it publishes no port and shares a network with vlogmine alone.
  servers: {internal: true}

volumes:
  commands-cache:
  encoder:
  grafana:
  kafka:
  postgres:
  prometheus:
  s3:

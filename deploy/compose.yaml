# The whole pipeline on one machine, with the example replayed. Nothing here has a secret login,
# so every port is published on 127.0.0.1 only.
#
#   docker compose -f deploy/compose.yaml up --build
name: fleetstream

x-fleetstream: &fleetstream
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    FLEETSTREAM_CONFIG: /etc/fleetstream/config.yaml
  volumes:
    - ./compose/fleetstream.yaml:/etc/fleetstream/config.yaml:ro
  depends_on:
    kafka: {condition: service_healthy}
  cap_drop: [ALL]
  # Time for a last checkpoint.
  stop_grace_period: 30s

x-worker: &worker
  <<: *fleetstream
  restart: on-failure
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:6066/readyz')"]
    interval: 10s
    start_period: 2m

services:
  kafka:
    image: apache/kafka:4.1.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      # A client is sent on to the advertised address, which differs for containers and the host.
      KAFKA_LISTENERS: CONTAINERS://:19092,HOST://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: CONTAINERS://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTAINERS:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      # The defaults need three brokers.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 15s
      start_period: 2m

  worker-1:
    <<: *worker
    command: [worker, --advertise, worker-1]
    ports: ["127.0.0.1:6066:6066"]

  worker-2:
    <<: *worker
    command: [worker, --advertise, worker-2]
    ports: ["127.0.0.1:6067:6066"]

  example:
    <<: *fleetstream
    # Without the flag it would only print, whatever the configuration file says.
    command: [replay, --example, --kafka, "kafka:19092"]

  influxdb-sink:
    <<: *fleetstream
    command: [sink, influxdb]
    restart: on-failure

  influxdb:
    image: influxdb:1.8
    ports: ["127.0.0.1:8086:8086"]
    environment:
      INFLUXDB_DB: fleetstream
      INFLUXDB_REPORTING_DISABLED: "true"

  sql-sink:
    <<: *fleetstream
    command: [sink, sql]
    restart: on-failure

  postgresql:
    image: postgres:17
    ports: ["127.0.0.1:5432:5432"]
    environment:
      POSTGRES_USER: fleetstream
      POSTGRES_PASSWORD: local-only

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./compose/prometheus.yaml:/etc/prometheus/prometheus.yml:ro

  grafana:
    image: grafana/grafana:11.6.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/var/lib/grafana/dashboards:ro

# Kafka, and the camera job, config/cameras.yaml, on Flink in application mode.
# From the project's root, after `mvn package -DskipTests`:
#   docker compose -f docker/compose.yaml up --build
#   ./millrace feed config/cameras.yaml door=VIDEO
#   ./millrace tail config/cameras.yaml
# Kafka is at localhost:9092, and Flink's web UI at http://localhost:8081.
name: millrace

x-flink: &flink
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment:
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      taskmanager.numberOfTaskSlots: 2
      taskmanager.memory.process.size: 3g
      taskmanager.memory.task.off-heap.size: 1g
      taskmanager.memory.managed.size: 0m
      taskmanager.network.memory.buffer-debloat.enabled: true
      execution.checkpointing.dir: file:///var/lib/flink/checkpoints
      execution.checkpointing.savepoint-dir: file:///var/lib/flink/savepoints
  volumes:
    - ../config:/opt/millrace/config:ro
    - flink:/var/lib/flink

services:
  kafka:
    image: apache/kafka:4.2.0
    ports:
      - 127.0.0.1:9092:9092
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,DOCKER://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:9092,DOCKER://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,DOCKER:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: DOCKER
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_NUM_PARTITIONS: 4
      KAFKA_MESSAGE_MAX_BYTES: 34603008 # A record of 32 MiB, with its key and headers.
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server localhost:9092 --list
      interval: 10s
      timeout: 30s
      retries: 12

  jobmanager:
    <<: *flink
    command:
      - standalone-job
      - --job-classname
      - io.millrace.jobs.JobMain
      - /opt/millrace/config/cameras.yaml
      - --set
      - kafka.bootstrap-servers=kafka:19092
    ports:
      - 127.0.0.1:8081:8081
    depends_on:
      kafka:
        condition: service_healthy

  taskmanager:
    <<: *flink
    command: taskmanager
    depends_on:
      - jobmanager

volumes:
  flink:

# Flink settings for a cluster that runs Millrace jobs. Add them to the cluster's own conf/config.yaml, and to the
# client's, which is where the warnings at submission look. The sizes are for 4 cores and a model of up to 50 MB;
# `millrace inspect MODEL` gives them for yours.

# One slot a core. A slot runs its model on one thread, and slots scale better than threads.
taskmanager.numberOfTaskSlots: 4
taskmanager.memory.process.size: 5g

# ONNX Runtime's memory is outside the heap and outside Flink's accounts. Without room for it, a container is killed.
# Tensors, and Kafka's buffers for large records, are direct memory, which this also caps.
taskmanager.memory.task.off-heap.size: 2g

# The jobs keep their state on the heap, so Flink's 40% for RocksDB would lie idle. Remove this if you use RocksDB.
taskmanager.memory.managed.size: 0m

# glibc otherwise keeps freed memory in up to 8 arenas a core. This key serves Kubernetes and YARN; for a standalone
# cluster, export the variable.
containerized.taskmanager.env.MALLOC_ARENA_MAX: "2"

# A savepoint waits for every record that is queued in front of a slow model. This keeps the queues to a second's work.
taskmanager.network.memory.buffer-debloat.enabled: true

# A folder that every process can reach, such as s3://bucket/checkpoints. Without one, checkpoints are lost with the
# JobManager, and a subtask's state is capped at 5 MB.
execution.checkpointing.dir: file:///var/lib/flink/checkpoints
execution.checkpointing.savepoint-dir: file:///var/lib/flink/savepoints

# Exactly-once results are committed at checkpoints, and Kafka aborts them after 15 minutes. A checkpoint that hangs
# must fail, and the job restart, well before that.
execution.checkpointing.timeout: 3min

# For config/grafana-dashboard.json. The reporter listens on every address, with no login.
metrics.reporter.prometheus.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
metrics.reporter.prometheus.port: 9249-9259
# Otherwise labels and names in another alphabet all become underscores, and share one series.
metrics.reporter.prometheus.filterLabelValueCharacters: false

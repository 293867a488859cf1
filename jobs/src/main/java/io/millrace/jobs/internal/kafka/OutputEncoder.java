package io.millrace.jobs.internal.kafka;

import static java.util.Objects.requireNonNull;

import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.jobs.internal.broker.TopicRules;
import io.millrace.jobs.internal.connector.RecordEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.metrics.MetricGroup;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the job's output into Kafka records. It asks the broker for the topics' rules whenever a subtask starts, so a
 * limit that is lowered under a running job costs one restart.
 */
final class OutputEncoder implements RecordEncoder<OutputRecord> {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(OutputEncoder.class);

    private final String job;
    private final JobTopics topics;
    private final Properties producer;
    private transient @Nullable OutputRouter router;
    private transient volatile long lagMs;

    OutputEncoder(String job, JobTopics topics, Properties producer) {
        this.job = job;
        this.topics = topics;
        this.producer = producer;
    }

    @Override
    public List<String> topics() {
        return topics.written();
    }

    @Override
    public void open(MetricGroup operator) {
        operator.addGroup("millrace").gauge("lagMs", () -> lagMs);
        try (AdminSession admin = new AdminSession(producer, Duration.ofMinutes(1))) {
            TopicRules output = rulesOf(topics.output(), admin, producer);
            router = new OutputRouter(
                    job,
                    output,
                    topics.events() == null ? output : rulesOf(topics.events(), admin, producer),
                    rulesOf(topics.deadLetters(), admin, producer),
                    operator.addGroup("user").addGroup("millrace").counter("numRefusedResults"),
                    operator.addGroup("millrace").counter("numTruncatedDeadLetters"));
        }
    }

    @Override
    public ProducerRecord<byte[], byte[]> encode(OutputRecord record) {
        long nowMs = System.currentTimeMillis();
        if (!record.event() && record.timestamp() >= 0) {
            lagMs = Math.max(0, nowMs - record.timestamp());
        }
        return requireNonNull(router).route(record, nowMs);
    }

    static TopicRules rulesOf(String topic, AdminSession admin, Properties producer) {
        Map<String, String> settings = admin.settingsOf(ConfigResource.Type.TOPIC, topic);
        if (settings.isEmpty()) {
            LOG.warn(
                    "The settings of {} cannot be read, so its limit is taken to be Kafka's default, 1 MiB."
                            + " Create the topic, and allow DescribeConfigs on it.",
                    topic);
        }
        ProducerConfig own = new ProducerConfig(producer);
        return TopicRules.of(topic, settings)
                .withAtMost(own.getInt(ProducerConfig.MAX_REQUEST_SIZE_CONFIG))
                .withAtMost(own.getLong(ProducerConfig.BUFFER_MEMORY_CONFIG));
    }
}

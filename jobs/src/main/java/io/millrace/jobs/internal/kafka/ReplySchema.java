package io.millrace.jobs.internal.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.metrics.Counter;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Picks each reply's topic. It asks the broker for the topics' rules whenever a subtask starts, so a limit that is
 * lowered under a running job costs one restart.
 */
final class ReplySchema implements KafkaRecordSerializationSchema<OutputRecord> {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(ReplySchema.class);

    private final String job;
    private final String output;
    private final String deadLetters;
    private final Properties producer;
    private transient @Nullable ReplyWriter writer;
    private transient @Nullable Counter refusedResults;

    ReplySchema(String job, JobTopics topics, Properties producer) {
        this.job = job;
        this.output = topics.output();
        this.deadLetters = topics.deadLetters();
        this.producer = producer;
    }

    @Override
    public void open(SerializationSchema.InitializationContext context, KafkaSinkContext sink) {
        // The exactly-once writer opens its schema twice.
        if (writer == null) {
            refusedResults = context.getMetricGroup().addGroup("millrace").counter("numRefusedResults");
            try (AdminSession admin = new AdminSession(producer, Duration.ofMinutes(1))) {
                writer = new ReplyWriter(job, rulesOf(output, admin, producer), rulesOf(deadLetters, admin, producer));
            }
        }
    }

    @Override
    public ProducerRecord<byte[], byte[]> serialize(OutputRecord reply, KafkaSinkContext sink, Long timestamp) {
        return requireNonNull(writer).write(reply, System.currentTimeMillis(), requireNonNull(refusedResults)::inc);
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

package io.millrace.cli.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.jobs.internal.broker.TopicRules;
import io.millrace.jobs.internal.kafka.JobKafka;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.RecordTooLargeException;

/** Sends records to a job's first input, from any number of threads. */
public final class Feeder implements AutoCloseable {
    private final JobKafka kafka;
    private final String topic;
    private final KafkaProducer<byte[], byte[]> producer;
    private final TopicRules rules;
    private final AtomicLong sent = new AtomicLong();
    private final AtomicBoolean warnedOfRetention = new AtomicBoolean();

    public Feeder(JobKafka kafka) {
        this.kafka = kafka;
        topic = kafka.topics().inputs().get(0);
        kafka.ensureTopics(List.of(topic));
        Properties properties = kafka.clients().producer();
        properties.setProperty("linger.ms", "0");
        rules = kafka.rulesOf(topic);
        producer = new KafkaProducer<>(properties);
    }

    /** Sends one record that is stamped with the present, and waits until the broker has it. */
    public RecordMetadata send(String key, byte[] value, Map<String, String> headers) {
        return send(key, System.currentTimeMillis(), value, headers);
    }

    RecordMetadata send(String key, long timestampMs, byte[] value, Map<String, String> headers) {
        if (System.currentTimeMillis() - timestampMs > rules.retentionMs() && !warnedOfRetention.getAndSet(true)) {
            Terminal.note("Warning: records from " + Instant.ofEpochMilli(timestampMs) + " are past the retention of "
                    + topic + ", so Kafka may delete them within minutes; raise its retention.ms.");
        }
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, null, timestampMs, key.getBytes(UTF_8), value);
        headers.forEach((name, text) -> record.headers().add(name, text.getBytes(UTF_8)));
        try {
            RecordMetadata place = producer.send(record).get();
            sent.incrementAndGet();
            return place;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RecordTooLargeException) {
                throw new RecordException(
                        FailureKind.TOO_LARGE,
                        "its " + value.length + " bytes are too many for the topic " + topic
                                + "; raise its max.message.bytes",
                        e);
            } else if (e.getCause() instanceof InvalidTimestampException) {
                throw new CommandFailure(
                        "the topic " + topic + " takes no record from " + Instant.ofEpochMilli(timestampMs)
                                + "; see its message.timestamp.after.max.ms and .before.max.ms",
                        e);
            }
            throw kafka.clients().explain(e);
        } catch (KafkaException e) {
            throw kafka.clients().explain(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CommandFailure("interrupted", e);
        }
    }

    /** The largest value that the topic takes with this key, and without headers. */
    long maxValueBytes(byte[] key) {
        return rules.spareBytes(new ProducerRecord<>(topic, key, new byte[0]));
    }

    long sent() {
        return sent.get();
    }

    /** Such as {@code 12 records to frames}. */
    public String summary() {
        return sent() + (sent() == 1 ? " record to " : " records to ") + topic;
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}

package io.millrace.cli.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.cli.console.CommandFailure;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.jobs.internal.kafka.JobKafka;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;

/** Sends records to a job's first input, each stamped with the time that it is sent. */
public final class Feeder implements AutoCloseable {
    private final JobKafka kafka;
    private final String topic;
    private final KafkaProducer<byte[], byte[]> producer;
    private long sent;

    public Feeder(JobKafka kafka) {
        this.kafka = kafka;
        topic = kafka.topics().inputs().get(0);
        kafka.ensureTopics(List.of(topic));
        Properties properties = kafka.clients().producer();
        properties.setProperty("linger.ms", "0");
        producer = new KafkaProducer<>(properties);
    }

    /** Sends one record, and waits until the broker has it. */
    public RecordMetadata send(String key, byte[] value, Map<String, String> headers) {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, key.getBytes(UTF_8), value);
        headers.forEach((name, text) -> record.headers().add(name, text.getBytes(UTF_8)));
        try {
            RecordMetadata place = producer.send(record).get();
            sent++;
            return place;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RecordTooLargeException) {
                throw new RecordException(
                        FailureKind.TOO_LARGE,
                        "its " + value.length + " bytes are too many for the topic " + topic
                                + "; raise its max.message.bytes",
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

    /** Such as {@code 12 records to frames}. */
    public String summary() {
        return sent + (sent == 1 ? " record to " : " records to ") + topic;
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}

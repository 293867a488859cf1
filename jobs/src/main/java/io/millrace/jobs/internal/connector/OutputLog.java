package io.millrace.jobs.internal.connector;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads a transaction's records back from the topics that the sink wrote, with the sink's login. */
final class OutputLog implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final KafkaConsumer<byte[], byte[]> all;
    private final KafkaConsumer<byte[], byte[]> committed;

    OutputLog(Connection connection) {
        all = consumer(connection, "read_uncommitted");
        committed = consumer(connection, "read_committed");
    }

    /** A span's records, aborted or not. Empty if the broker no longer has them as they were written. */
    Optional<List<ConsumerRecord<byte[], byte[]>>> read(TopicPartition partition, Span span) {
        List<ConsumerRecord<byte[], byte[]>> records = between(all, partition, span.firstOffset(), span.endOffset());
        Span found = Span.startingAt(span.firstOffset());
        for (ConsumerRecord<byte[], byte[]> record : records) {
            found = found.plus(Span.checksumOf(record.key(), record.value()));
        }
        return found.equals(span) ? Optional.of(records) : Optional.empty();
    }

    /** Whether a transaction that has ended was committed. Empty if none of its records is left to tell. */
    Optional<Boolean> wasCommitted(Transaction transaction) {
        for (Map.Entry<TopicPartition, List<Span>> entry : transaction.spans().entrySet()) {
            TopicPartition partition = entry.getKey();
            for (Span span : entry.getValue()) {
                if (read(partition, span).isPresent()) {
                    return Optional.of(!between(committed, partition, span.firstOffset(), span.firstOffset() + 1)
                            .isEmpty());
                }
            }
        }
        return Optional.empty();
    }

    @Override
    public void close() {
        all.close(CloseOptions.timeout(Duration.ZERO));
        committed.close(CloseOptions.timeout(Duration.ZERO));
    }

    private List<ConsumerRecord<byte[], byte[]>> between(
            KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition, long from, long to) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        if (!reaches(partition, to)) {
            return records;
        }
        consumer.assign(List.of(partition));
        consumer.seek(partition, from);
        try {
            for (Instant deadline = Instant.now().plus(PATIENCE); consumer.position(partition) < to; ) {
                if (Instant.now().isAfter(deadline)) {
                    throw new TimeoutException("the broker does not hand out offset " + from + " of " + partition);
                }
                consumer.poll(Duration.ofMillis(100)).records(partition).stream()
                        .filter(record -> record.offset() < to)
                        .forEach(records::add);
            }
            return records;
        } catch (OffsetOutOfRangeException deleted) {
            return List.of();
        }
    }

    /** False if the partition is gone or has become shorter, so that waiting for its records would never end. */
    private boolean reaches(TopicPartition partition, long offset) {
        return partition.partition() < all.partitionsFor(partition.topic()).size()
                && requireNonNull(all.endOffsets(List.of(partition)).get(partition)) >= offset;
    }

    private static KafkaConsumer<byte[], byte[]> consumer(Connection connection, String isolation) {
        Properties properties = connection.producerWith(Map.of(
                ConsumerConfig.ISOLATION_LEVEL_CONFIG, isolation,
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none",
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false",
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false",
                ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, String.valueOf(Span.FULL_BYTES),
                // Each span begins with a seek, which waits for the fetch before it.
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "10"));
        properties.remove(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG);
        return new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }
}

package io.millrace.jobs.internal.connector;

import static java.util.Objects.requireNonNull;

import io.millrace.tasks.internal.settings.JobException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds a record that Kafka's client cannot unpack, because it is larger than the heap allows or its batch is damaged.
 * The client does not say which record that is, and no dead letter can be made of it.
 *
 * @param consumer the properties of a consumer that takes one record a poll
 * @param skipped the records that the user has given up
 */
record UnreadableRecords(Properties consumer, Set<RecordAddress> skipped, InputLoss loss) {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** Whether a poll's failure may be such a record. The client throws a plain exception for a damaged batch. */
    static boolean mayExplain(Throwable failure) {
        return failure instanceof OutOfMemoryError || failure.getClass() == KafkaException.class;
    }

    /**
     * Tries the next record of a partition by itself, and moves the position past it if it is unreadable and given up.
     *
     * @return whether it did
     * @throws SuppressRestartsException if it is unreadable and not given up, as it will be after any restart
     */
    boolean skipAt(Position position) {
        TopicPartition partition = position.partition();
        Optional<String> failure = failureAt(partition, position.nextOffset());
        if (failure.isEmpty()) {
            return false;
        }
        RecordAddress address = new RecordAddress(partition.topic(), partition.partition(), position.nextOffset());
        if (!skipped.contains(address)) {
            throw new SuppressRestartsException(new JobException("Kafka's client cannot unpack the record at topic "
                    + address.topic() + ", partition " + address.partition() + ", offset " + address.offset() + ": "
                    + failure.get() + ". To go on without it, add " + address + " to kafka.skip-unreadable."));
        }
        // The records behind it in its batch can be reached only through it.
        long end = address.offset() + 1;
        while (failureAt(partition, end).isPresent()) {
            end++;
        }
        loss.upTo(position, end, "Kafka's client cannot unpack them, and kafka.skip-unreadable names the first");
        position.moveTo(end);
        return true;
    }

    private Optional<String> failureAt(TopicPartition partition, long offset) {
        try (KafkaConsumer<byte[], byte[]> probe = new KafkaConsumer<>(consumer)) {
            probe.assign(List.of(partition));
            probe.seek(partition, offset);
            if (requireNonNull(probe.endOffsets(List.of(partition)).get(partition)) <= offset) {
                return Optional.empty();
            }
            try {
                probe.poll(PATIENCE);
                return Optional.empty();
            } catch (OutOfMemoryError e) {
                return Optional.of("it does not fit in the heap");
            } catch (KafkaException e) {
                if (!mayExplain(e)) {
                    throw e;
                }
                return Optional.of("its batch is damaged");
            }
        }
    }
}

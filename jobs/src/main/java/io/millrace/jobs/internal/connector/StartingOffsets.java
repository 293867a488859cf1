package io.millrace.jobs.internal.connector;

import io.millrace.jobs.internal.broker.AdminSession;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Finds the offsets at which a job without state begins. They are numbers from the start, so a reader can tell when the
 * broker deletes a record that it has not read.
 */
record StartingOffsets(StartupMode mode, Connection connection, JobCoordinator coordinator)
        implements OffsetsInitializer {

    /** Marks group offsets at which a job began, and which none of its checkpoints has replaced. */
    private static final String BEGUN = "millrace: begun here";

    @Override
    public Map<TopicPartition, Long> getPartitionOffsets(
            Collection<TopicPartition> partitions, PartitionOffsetsRetriever broker) {
        Map<TopicPartition, Long> offsets = new HashMap<>(
                mode == StartupMode.LATEST_OFFSET
                        ? broker.endOffsets(partitions)
                        : broker.beginningOffsets(partitions));
        try {
            // Until then, the last holder of the group may still be moving its offsets.
            while (!coordinator.holdsLeases()) {
                Thread.sleep(50);
            }
            if (mode == StartupMode.GROUP_OFFSETS) {
                offsets.putAll(broker.committedOffsets(partitions));
            } else if (mode == StartupMode.LATEST_OFFSET) {
                keepAcrossRestarts(offsets);
            }
            return offsets;
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException e) {
            throw new KafkaException(e);
        }
    }

    @Override
    @SuppressWarnings("deprecation") // The connector takes no other type.
    public OffsetResetStrategy getAutoOffsetResetStrategy() {
        return OffsetResetStrategy.NONE;
    }

    /** A job that dies before its first checkpoint must begin where it did, and not at the new end of its input. */
    private void keepAcrossRestarts(Map<TopicPartition, Long> latest) throws InterruptedException, ExecutionException {
        try (AdminSession admin = new AdminSession(connection.consumer(), Duration.ofMinutes(1))) {
            admin.offsetsOf(connection.job().groupId()).forEach((partition, committed) -> {
                if (committed.metadata().equals(BEGUN)) {
                    latest.replace(partition, committed.offset());
                }
            });
        }
        Map<TopicPartition, OffsetAndMetadata> marked = new HashMap<>();
        latest.forEach((partition, offset) -> marked.put(partition, new OffsetAndMetadata(offset, BEGUN)));
        while (!coordinator.commit(marked).get()) {
            Thread.sleep(500);
        }
    }
}

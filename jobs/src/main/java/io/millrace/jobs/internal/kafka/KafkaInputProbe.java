package io.millrace.jobs.internal.kafka;

import io.millrace.operators.InputProbe;
import io.millrace.tasks.internal.settings.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.functions.AbstractRichFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Succeeds when the leader of each of this subtask's partitions answers, and the source has emitted every record that
 * those partitions held at the previous success. So it fails during an outage, while the source is reconnecting or
 * behind, and while an open transaction holds records back. It needs only the source's right to read.
 */
public final class KafkaInputProbe extends AbstractRichFunction implements InputProbe {
    private static final long serialVersionUID = 1L;
    private static final Duration READ_AHEAD_TIMEOUT = Duration.ofMillis(500);

    /** Offsets from {@code from} up to, but not including, {@code to}. */
    private record Gap(long from, long to) {}

    private final List<String> topics;
    private final Properties adminProperties;
    private final Properties consumerProperties;

    /** The end offsets that the source must reach for the next success. */
    private final Map<TopicPartition, Long> targets = new HashMap<>();

    /** The offsets after the source's latest record that are known to hold nothing for it. */
    private final Map<TopicPartition, Gap> gaps = new HashMap<>();

    private transient @Nullable Admin admin;
    private transient @Nullable Consumer<byte[], byte[]> consumer;

    public KafkaInputProbe(Settings settings) {
        KafkaClients clients = new KafkaClients(settings);
        topics = List.copyOf(JobTopics.of(settings).inputs());
        adminProperties = clients.admin();
        adminProperties.remove(ConsumerConfig.CLIENT_ID_CONFIG);
        consumerProperties = clients.consumer();
        consumerProperties.remove(ConsumerConfig.CLIENT_ID_CONFIG);
        consumerProperties.putAll(Map.of(
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false",
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false",
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest",
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "50"));
    }

    @Override
    public boolean isCaughtUp() throws ExecutionException, InterruptedException {
        Optional<Map<TopicPartition, Long>> positions =
                ReadPositions.of(getRuntimeContext().getMetricGroup());
        return positions.isPresent() && isCaughtUp(positions.get());
    }

    boolean isCaughtUp(Map<TopicPartition, Long> readPositions) throws ExecutionException, InterruptedException {
        Map<TopicPartition, Long> positions = new HashMap<>(readPositions);
        positions.keySet().removeIf(partition -> !topics.contains(partition.topic()));
        Map<TopicPartition, Long> ends = endOffsets(positions.keySet());
        // An end moves backwards when a topic is created again.
        ends.forEach((partition, end) -> targets.merge(partition, end, Math::min));
        positions.entrySet().removeIf(position -> hasReachedTarget(position.getKey(), position.getValue()));
        if (!positions.isEmpty() && !holdsNothingUpToTargets(positions)) {
            return false;
        }
        targets.putAll(ends);
        return true;
    }

    @Override
    public void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
        if (consumer != null) {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    /** The high watermarks, which lie past the records of open transactions too. */
    private Map<TopicPartition, Long> endOffsets(Set<TopicPartition> partitions)
            throws ExecutionException, InterruptedException {
        if (admin == null) {
            admin = Admin.create(adminProperties);
        }
        Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
        partitions.forEach(partition -> latest.put(partition, OffsetSpec.latest()));
        Map<TopicPartition, Long> ends = new HashMap<>();
        admin.listOffsets(latest).all().get().forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    private boolean hasReachedTarget(TopicPartition partition, long position) {
        return afterGap(partition, position) >= targets.getOrDefault(partition, Long.MAX_VALUE);
    }

    private long afterGap(TopicPartition partition, long position) {
        Gap gap = gaps.get(partition);
        return gap != null && gap.from() == position ? gap.to() : position;
    }

    /** Transaction markers and aborted records take offsets that the source never emits. Only reading them tells. */
    private boolean holdsNothingUpToTargets(Map<TopicPartition, Long> positions) {
        if (consumer == null) {
            consumer = new KafkaConsumer<>(consumerProperties);
        }
        Consumer<byte[], byte[]> reader = consumer;
        reader.assign(positions.keySet());
        positions.forEach((partition, position) -> reader.seek(partition, afterGap(partition, position)));
        ConsumerRecords<byte[], byte[]> records = reader.poll(READ_AHEAD_TIMEOUT);
        positions.forEach((partition, position) -> {
            List<ConsumerRecord<byte[], byte[]>> found = records.records(partition);
            gaps.put(
                    partition,
                    new Gap(
                            position,
                            found.isEmpty()
                                    ? reader.position(partition)
                                    : found.get(0).offset()));
        });
        return positions.entrySet().stream()
                .allMatch(position -> hasReachedTarget(position.getKey(), position.getValue()));
    }
}

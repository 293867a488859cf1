package io.millrace.jobs.internal.kafka;

import static java.util.Objects.requireNonNull;

import io.millrace.jobs.internal.connector.ReadPositions;
import io.millrace.operators.InputProbe;
import io.millrace.tasks.internal.settings.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.functions.AbstractRichFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Succeeds when the leader of each of this subtask's partitions answers, and the source has emitted every record that
 * those partitions held at the previous success. So it fails during an outage, while the source is reconnecting or
 * behind, and while an open transaction holds records back. It needs only the source's right to read.
 */
public final class KafkaInputProbe extends AbstractRichFunction implements InputProbe {
    private static final long serialVersionUID = 1L;

    private final Properties adminProperties;

    /** The end offsets that the source must reach for the next success. */
    private final Map<TopicPartition, Long> targets = new HashMap<>();

    private transient @Nullable Admin admin;

    public KafkaInputProbe(Settings settings) {
        adminProperties = new KafkaClients(settings).admin();
        adminProperties.remove(ConsumerConfig.CLIENT_ID_CONFIG);
    }

    @Override
    public boolean isCaughtUp() throws ExecutionException, InterruptedException {
        Optional<Map<TopicPartition, Long>> positions =
                ReadPositions.of(getRuntimeContext().getMetricGroup());
        // In a user's job, a shuffle may lie between the source and this subtask. Then only the broker can be checked.
        return positions.isPresent()
                ? isCaughtUp(positions.get())
                : !admin().describeCluster().nodes().get().isEmpty();
    }

    boolean isCaughtUp(Map<TopicPartition, Long> positions) throws ExecutionException, InterruptedException {
        Map<TopicPartition, Long> ends = endOffsets(positions.keySet());
        // An end moves backwards when a topic is created again.
        ends.forEach((partition, end) -> targets.merge(partition, end, Math::min));
        targets.keySet().retainAll(ends.keySet());
        if (positions.entrySet().stream().anyMatch(read -> read.getValue() < targets.getOrDefault(read.getKey(), 0L))) {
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
    }

    private Admin admin() {
        if (admin == null) {
            admin = Admin.create(adminProperties);
        }
        return admin;
    }

    /** The high watermarks, which lie past the records of open transactions too. */
    private Map<TopicPartition, Long> endOffsets(Set<TopicPartition> partitions)
            throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
        // A topic that is created again may have fewer partitions.
        Map<String, TopicDescription> topics = admin().describeTopics(partitions.stream()
                        .map(TopicPartition::topic)
                        .distinct()
                        .toList())
                .allTopicNames()
                .get();
        partitions.stream()
                .filter(partition -> partition.partition()
                        < requireNonNull(topics.get(partition.topic()))
                                .partitions()
                                .size())
                .forEach(partition -> latest.put(partition, OffsetSpec.latest()));
        Map<TopicPartition, Long> ends = new HashMap<>();
        admin().listOffsets(latest).all().get().forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }
}

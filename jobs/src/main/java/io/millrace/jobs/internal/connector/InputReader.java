package io.millrace.jobs.internal.connector;

import io.millrace.jobs.internal.broker.AdminSession;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.connector.kafka.source.KafkaSourceOptions;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Emits what its {@link InputFetcher} has polled, and keeps the positions that checkpoints hold. */
final class InputReader<T>
        extends SingleThreadMultiplexSourceReaderBase<InputFetcher.Fetched, T, KafkaPartitionSplit, Position> {

    /** Tells the {@link JobCoordinator} where a reader stood at a checkpoint. */
    record CheckpointOffsets(long checkpointId, Map<TopicPartition, Long> offsets) implements SourceEvent {}

    private final ReadPositions published;
    private final JobSource<T> source;
    private final boolean commitsOffsets;
    private final Set<TopicPartition> assigned = new HashSet<>();

    /** These stay in the checkpoints, so that a restored job still commits their last offsets. */
    private final List<KafkaPartitionSplit> finishedSplits = new ArrayList<>();

    InputReader(JobSource<T> source, SourceReaderContext context, SourceMetrics metrics, ReadPositions published) {
        super(
                () -> new InputFetcher(
                        source.connection()
                                .consumerWith(Map.of(
                                        ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none",
                                        ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false",
                                        ConsumerConfig.CLIENT_ID_CONFIG,
                                                source.clientIdPrefix() + "-" + context.getIndexOfSubtask())),
                        source.connection().job().groupId(),
                        source.skipped(),
                        metrics),
                (fetched, output, position) -> {
                    ConsumerRecord<byte[], byte[]> record = fetched.record();
                    if (record != null) {
                        metrics.dequeued();
                        output.collect(source.convert().apply(record), record.timestamp());
                    } else {
                        metrics.notARecord();
                    }
                    position.moveTo(fetched.next(), fetched.topicId());
                    published.set(position.partition(), position.nextOffset());
                },
                context.getConfiguration(),
                context);
        this.published = published;
        this.source = source;
        commitsOffsets = KafkaSourceOptions.getOption(
                source.connection().consumer(), KafkaSourceOptions.COMMIT_OFFSETS_ON_CHECKPOINT, Boolean::parseBoolean);
    }

    /**
     * Restored state may hold a topic that is no longer an input. And where discoveries overlap, after a pause of the
     * broker, the connector assigns a new partition once for each.
     */
    @Override
    public void addSplits(List<KafkaPartitionSplit> splits) {
        List<KafkaPartitionSplit> wanted = splits.stream()
                .filter(split -> source.topics().contains(split.getTopic()) && assigned.add(split.getTopicPartition()))
                .map(split -> source.bounded() ? withEnd(split) : split)
                .toList();
        wanted.forEach(split -> published.set(split.getTopicPartition(), split.getStartingOffset()));
        if (!wanted.isEmpty()) {
            super.addSplits(wanted);
        }
    }

    @Override
    public List<KafkaPartitionSplit> snapshotState(long checkpointId) {
        List<KafkaPartitionSplit> splits = new ArrayList<>(super.snapshotState(checkpointId));
        splits.addAll(finishedSplits);
        Map<TopicPartition, Long> offsets = new HashMap<>();
        splits.stream()
                .filter(split -> split.getStartingOffset() >= 0)
                .forEach(split -> offsets.put(split.getTopicPartition(), split.getStartingOffset()));
        if (commitsOffsets && !offsets.isEmpty()) {
            context.sendSourceEventToCoordinator(new CheckpointOffsets(checkpointId, offsets));
        }
        return splits;
    }

    @Override
    public void close() throws Exception {
        published.close();
        super.close();
    }

    @Override
    protected void onSplitFinished(Map<String, Position> finished) {
        finished.values().forEach(position -> finishedSplits.add(position.toSplit()));
    }

    @Override
    protected Position initializedState(KafkaPartitionSplit split) {
        return new Position(split);
    }

    @Override
    protected KafkaPartitionSplit toSplitType(String splitId, Position position) {
        return position.toSplit();
    }

    /** A backfill that starts from a live job's state stops where the partition ends now. */
    private KafkaPartitionSplit withEnd(KafkaPartitionSplit split) {
        Position position = new Position(split);
        if (position.stoppingOffset() == Long.MAX_VALUE) {
            try (AdminSession broker = new AdminSession(source.connection().consumer(), Duration.ofMinutes(1))) {
                position.stopAt(
                        broker.call(admin -> admin.listOffsets(Map.of(position.partition(), OffsetSpec.latest()))
                                        .partitionResult(position.partition()))
                                .offset());
            }
        }
        return position.toSplit();
    }
}

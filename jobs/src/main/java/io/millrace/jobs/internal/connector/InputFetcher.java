package io.millrace.jobs.internal.connector;

import static java.util.Objects.requireNonNull;

import io.millrace.jobs.internal.broker.AdminSession;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/**
 * Polls one reader's partitions, on Flink's fetcher thread. It keeps its own positions, and the consumer never moves one
 * by itself, so no record is passed over without an {@link InputLoss}. It waits for a broker that is away.
 */
final class InputFetcher implements SplitReader<InputFetcher.Fetched, KafkaPartitionSplit> {
    private static final Duration POLL = Duration.ofSeconds(5);

    /** A record, or with none only a new position: past a transaction's marker, or past what was lost. */
    record Fetched(@Nullable ConsumerRecord<byte[], byte[]> record, OffsetAndMetadata next, Uuid topicId) {}

    private final Properties properties;
    private final String group;
    private final AdminSession broker;
    private final InputLoss loss;
    private final UnreadableRecords unreadable;
    private final SourceMetrics metrics;
    private final TopicIds topicIds;
    private final Backlog backlog;
    private final Map<TopicPartition, Position> positions = new HashMap<>();
    private final Set<TopicPartition> paused = new HashSet<>();
    private volatile KafkaConsumer<byte[], byte[]> consumer;
    private boolean takesOneRecordAPoll;
    /** Whether the consumer has our partitions, at our positions. */
    private boolean positioned;

    InputFetcher(Properties properties, String group, Set<RecordAddress> skipped, SourceMetrics metrics) {
        Properties single = new Properties();
        single.putAll(properties);
        single.setProperty(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, "1");
        this.properties = properties;
        this.group = group;
        this.metrics = metrics;
        this.loss = new InputLoss(metrics.lostInputs());
        this.unreadable = new UnreadableRecords(single, skipped, loss);
        this.broker = new AdminSession(properties, POLL);
        this.topicIds = new TopicIds(broker);
        this.backlog = new Backlog(broker);
        this.consumer = topicIds.watchedConsumer(properties);
    }

    @Override
    public void handleSplitsChanges(SplitsChange<KafkaPartitionSplit> added) {
        added.splits().forEach(split -> positions.put(split.getTopicPartition(), new Position(split)));
        positioned = false;
    }

    @Override
    public RecordsWithSplitIds<Fetched> fetch() {
        RecordsBySplits.Builder<Fetched> batch = new RecordsBySplits.Builder<>();
        try {
            if (positioned) {
                poll(batch);
            } else {
                seek(batch);
            }
        } catch (WakeupException e) {
            // Flink has other work for this thread.
        } catch (RetriableException e) {
            positioned = false;
        }
        return batch.build();
    }

    /** For the alignment of watermarks. */
    @Override
    public void pauseOrResumeSplits(Collection<KafkaPartitionSplit> toPause, Collection<KafkaPartitionSplit> toResume) {
        toResume.forEach(split -> paused.remove(split.getTopicPartition()));
        toPause.forEach(split -> paused.add(split.getTopicPartition()));
        applyPauses();
    }

    @Override
    public void wakeUp() {
        consumer.wakeup();
    }

    @Override
    public void close() {
        broker.close();
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    private void seek(RecordsBySplits.Builder<Fetched> batch) {
        followTopics();
        locateNewPartitions();
        forgetEpochsToCome();
        for (Position position : List.copyOf(positions.values())) {
            handOver(position, List.of(), batch);
        }
        consumer.assign(positions.keySet());
        positions.forEach((partition, position) -> consumer.seek(partition, position.next()));
        applyPauses();
        positioned = true;
    }

    private void applyPauses() {
        consumer.resume(consumer.paused());
        consumer.pause(consumer.assignment().stream().filter(paused::contains).toList());
    }

    /** A partition that the job has read before, as an input that was taken out and put back, goes on where it was. */
    private void locateNewPartitions() {
        Set<TopicPartition> unknown = positions.values().stream()
                .filter(position -> position.nextOffset() < 0)
                .map(Position::partition)
                .collect(Collectors.toSet());
        if (unknown.isEmpty()) {
            return;
        }
        Map<TopicPartition, Long> offsets = new HashMap<>(consumer.beginningOffsets(unknown));
        broker.offsetsOf(group).forEach((partition, committed) -> offsets.replace(partition, committed.offset()));
        offsets.forEach((partition, offset) -> positionIn(partition).moveTo(offset));
    }

    /** A broker that was restored from a backup may be at an earlier epoch, and the consumer would wait for ours. */
    private void forgetEpochsToCome() {
        broker.endsOf(positions.keySet(), POLL).forEach((partition, end) -> {
            Position position = positionIn(partition);
            if (position.next().leaderEpoch().orElse(-1) > end.leaderEpoch().orElse(Integer.MAX_VALUE)) {
                loss.from(
                        position,
                        "the broker has gone back to an earlier state, and may hold new records before it too");
                position.moveTo(position.nextOffset());
            }
        });
    }

    private void poll(RecordsBySplits.Builder<Fetched> batch) {
        ConsumerRecords<byte[], byte[]> polled;
        try {
            polled = consumer.poll(POLL);
        } catch (OffsetOutOfRangeException e) {
            positioned = false;
            if (!followTopics()) {
                e.partitions().forEach(partition -> moveIntoRange(positionIn(partition), e));
            }
            return;
        } catch (OutOfMemoryError | KafkaException e) {
            if (!UnreadableRecords.mayExplain(e) || !passUnreadableRecord()) {
                throw e;
            }
            return;
        }
        if (topicIds.isStale() && followTopics()) {
            return;
        }
        polled.nextOffsets().forEach((partition, next) -> {
            Position position = positionIn(partition);
            position.moveTo(next, position.topicId());
            handOver(position, polled.records(partition), batch);
        });
        metrics.polled(polled, backlog.behind(positions.values()));
    }

    /** Adds the records and the position after them, and ends the split at a bounded job's stopping offset. */
    private void handOver(
            Position position, List<ConsumerRecord<byte[], byte[]>> records, RecordsBySplits.Builder<Fetched> batch) {
        String split = KafkaPartitionSplit.toSplitId(position.partition());
        long stop = position.stoppingOffset();
        for (ConsumerRecord<byte[], byte[]> record : records) {
            if (record.offset() < stop) {
                metrics.queued();
                batch.add(
                        split,
                        new Fetched(
                                record,
                                new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), ""),
                                position.topicId()));
            }
        }
        boolean ends = position.nextOffset() >= stop;
        batch.add(split, new Fetched(null, ends ? new OffsetAndMetadata(stop) : position.next(), position.topicId()));
        if (ends) {
            batch.addFinishedSplit(split);
            positions.remove(position.partition());
            positioned = false;
        }
    }

    /** Moves to the start of each topic that was made again, and says whether there was one. */
    private boolean followTopics() {
        Map<String, Uuid> ids = topicIds.refresh(
                positions.keySet().stream().map(TopicPartition::topic).collect(Collectors.toSet()));
        boolean moved = false;
        for (Position position : positions.values()) {
            Uuid id = ids.getOrDefault(position.partition().topic(), position.topicId());
            if (position.topicId().equals(Uuid.ZERO_UUID)) {
                position.identify(id);
            } else if (!position.topicId().equals(id)) {
                loss.from(position, "the topic was deleted and created again");
                // Nothing is left of what a bounded job set out to read.
                position.moveTo(
                        new OffsetAndMetadata(
                                position.stoppingOffset() == Long.MAX_VALUE ? 0 : position.stoppingOffset()),
                        id);
                moved = true;
            }
        }
        if (moved) {
            replaceConsumer();
        }
        return moved;
    }

    /** A seek is not enough: it keeps the records that were fetched ahead from the same offset. */
    private void replaceConsumer() {
        KafkaConsumer<byte[], byte[]> former = consumer;
        consumer = topicIds.watchedConsumer(takesOneRecordAPoll ? unreadable.consumer() : properties);
        positioned = false;
        former.close(CloseOptions.timeout(Duration.ZERO));
    }

    private void moveIntoRange(Position position, OffsetOutOfRangeException error) {
        TopicPartition partition = position.partition();
        long earliest =
                requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition));
        if (position.nextOffset() < earliest) {
            loss.upTo(position, Math.min(earliest, position.stoppingOffset()), "Kafka deleted them unread");
            position.moveTo(earliest);
        } else {
            loss.from(position, "the broker has lost the partition's last records");
            OffsetAndMetadata fork = error instanceof LogTruncationException truncated
                    ? truncated.divergentOffsets().get(partition)
                    : null;
            position.moveTo(fork == null ? earliest : fork.offset());
        }
    }

    /**
     * A failed poll drops the records before the culprit, so the first failure only slows down to one record a poll. At
     * the next, the culprit is at one of the positions.
     *
     * @return whether reading can go on
     */
    private boolean passUnreadableRecord() {
        boolean isFirstFailure = !takesOneRecordAPoll;
        takesOneRecordAPoll = true;
        replaceConsumer();
        return isFirstFailure || positions.values().stream().anyMatch(unreadable::skipAt);
    }

    private Position positionIn(TopicPartition partition) {
        return requireNonNull(positions.get(partition));
    }
}

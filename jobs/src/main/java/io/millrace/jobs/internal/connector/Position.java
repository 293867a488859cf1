package io.millrace.jobs.internal.connector;

import java.util.Optional;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** How far one thread has come in a partition. */
final class Position {
    private final TopicPartition partition;
    private long stoppingOffset;
    private long nextOffset;
    private Optional<Integer> leaderEpoch;
    private Uuid topicId;

    Position(KafkaPartitionSplit split) {
        partition = split.getTopicPartition();
        stoppingOffset = split.getStoppingOffset().orElse(Long.MAX_VALUE);
        nextOffset = split.getStartingOffset();
        leaderEpoch = InputSplit.leaderEpochOf(split);
        topicId = InputSplit.topicIdOf(split);
    }

    TopicPartition partition() {
        return partition;
    }

    /** Negative for a partition that was found while the job ran, until the broker has been asked. */
    long nextOffset() {
        return nextOffset;
    }

    /** With the leader epoch of the record before it, by which a broker that has lost its last records finds the fork. */
    OffsetAndMetadata next() {
        return new OffsetAndMetadata(nextOffset, leaderEpoch, "");
    }

    Uuid topicId() {
        return topicId;
    }

    /** Where a bounded job stops. */
    long stoppingOffset() {
        return stoppingOffset;
    }

    void stopAt(long offset) {
        stoppingOffset = offset;
    }

    void moveTo(long offset) {
        moveTo(new OffsetAndMetadata(offset), topicId);
    }

    /** An epoch counts only with its topic's id, since a topic that is made again starts with the first. */
    void moveTo(OffsetAndMetadata next, Uuid inTopic) {
        nextOffset = next.offset();
        leaderEpoch = next.leaderEpoch().filter(epoch -> !inTopic.equals(Uuid.ZERO_UUID));
        topicId = inTopic;
    }

    /** Notes the topic of a position that did not know it. */
    void identify(Uuid topic) {
        topicId = topic;
    }

    InputSplit toSplit() {
        long stop = stoppingOffset == Long.MAX_VALUE ? KafkaPartitionSplit.NO_STOPPING_OFFSET : stoppingOffset;
        return new InputSplit(new KafkaPartitionSplit(partition, nextOffset, stop), topicId, leaderEpoch);
    }
}

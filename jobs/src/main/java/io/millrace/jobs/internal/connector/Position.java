package io.millrace.jobs.internal.connector;

import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** How far one thread has come in a partition. */
final class Position {
    private final KafkaPartitionSplit split;
    private long nextOffset;
    private Uuid topicId;

    Position(KafkaPartitionSplit split) {
        this.split = split;
        this.nextOffset = split.getStartingOffset();
        this.topicId = InputSplit.topicIdOf(split);
    }

    TopicPartition partition() {
        return split.getTopicPartition();
    }

    /** Negative for a partition that was found while the job ran, until the broker has been asked. */
    long nextOffset() {
        return nextOffset;
    }

    Uuid topicId() {
        return topicId;
    }

    /** Where a bounded job stops. */
    long stoppingOffset() {
        return split.getStoppingOffset().orElse(Long.MAX_VALUE);
    }

    void moveTo(long offset) {
        nextOffset = offset;
    }

    void moveTo(long offset, Uuid inTopic) {
        nextOffset = offset;
        topicId = inTopic;
    }

    InputSplit toSplit() {
        return new InputSplit(split, nextOffset, topicId);
    }
}

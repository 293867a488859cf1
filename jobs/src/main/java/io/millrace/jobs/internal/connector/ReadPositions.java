package io.millrace.jobs.internal.connector;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.MetricGroup;
import org.apache.kafka.common.TopicPartition;

/**
 * The next offset that one source reader will emit from each of its partitions. Flink gives a later operator no access
 * to the reader, so the input probe of the same job and subtask finds it here.
 */
public final class ReadPositions implements AutoCloseable {
    private static final Map<String, ReadPositions> BY_SUBTASK = new ConcurrentHashMap<>();

    private final String subtask;
    private final Map<TopicPartition, Long> offsets = new ConcurrentHashMap<>();

    private ReadPositions(String subtask) {
        this.subtask = subtask;
    }

    /** Publishes the positions of a reader, until they are closed. */
    static ReadPositions open(MetricGroup reader) {
        ReadPositions positions = new ReadPositions(subtaskOf(reader));
        BY_SUBTASK.put(positions.subtask, positions);
        return positions;
    }

    /** The positions of the reader that has this operator's job and subtask index, if it is running. */
    public static Optional<Map<TopicPartition, Long>> of(MetricGroup operator) {
        return Optional.ofNullable(BY_SUBTASK.get(subtaskOf(operator))).map(found -> Map.copyOf(found.offsets));
    }

    /** A negative offset is the connector's marker for the partition's start. */
    void set(TopicPartition partition, long nextOffset) {
        offsets.put(partition, Math.max(0, nextOffset));
    }

    @Override
    public void close() {
        BY_SUBTASK.remove(subtask, this);
    }

    private static String subtaskOf(MetricGroup group) {
        Map<String, String> scope = group.getAllVariables();
        return scope.get("<job_id>") + "/" + scope.get("<subtask_index>");
    }
}

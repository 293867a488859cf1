package io.millrace.jobs.internal.connector;

import io.millrace.operators.internal.flink.CheckpointMark;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Finds the latest checkpoint whose input one sink subtask has answered in committed results. */
final class AnsweredInput {
    private final NavigableMap<Long, Long> markByCheckpoint = new TreeMap<>();
    private final NavigableSet<Long> completed = new TreeSet<>();
    private long mark;
    private long answered;

    /** @param marked whether {@link CheckpointMark}s come. In a job without them, no checkpoint overtakes a record */
    AnsweredInput(boolean marked) {
        mark = marked ? 0 : Long.MAX_VALUE;
    }

    void marked(long checkpointId) {
        mark = Math.max(mark, checkpointId);
    }

    void snapshotTaken(long checkpointId) {
        markByCheckpoint.put(checkpointId, Math.min(mark, checkpointId));
    }

    /**
     * Takes a checkpoint whose results are committed. The answer is 0 or a completed checkpoint, because some readers may
     * not have given their offsets for any other.
     */
    long afterCommitOf(long checkpointId) {
        completed.add(checkpointId);
        Map<Long, Long> due = markByCheckpoint.headMap(checkpointId, true);
        long covered = due.values().stream().reduce(answered, Math::max);
        due.clear();
        NavigableSet<Long> reached = completed.headSet(covered, true);
        answered = reached.stream().reduce(answered, Math::max);
        reached.clear();
        return answered;
    }
}

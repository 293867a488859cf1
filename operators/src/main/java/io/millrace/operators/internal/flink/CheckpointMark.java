package io.millrace.operators.internal.flink;

import org.apache.flink.streaming.api.watermark.Watermark;

/**
 * A checkpoint's place among the records. An unaligned barrier overtakes the records in a shuffle, and its mark does not.
 * So a subtask that has the mark has had every record that was read before the checkpoint.
 *
 * <p>A mark is a watermark, which Flink broadcasts and takes the minimum of. It lies before any record's timestamp, and is
 * only for a stream without event time.
 */
public final class CheckpointMark {
    private CheckpointMark() {}

    static Watermark of(long checkpointId) {
        return new Watermark(Long.MIN_VALUE + checkpointId);
    }

    /** The latest checkpoint that a watermark covers. The final watermark covers all. */
    public static long checkpointOf(Watermark mark) {
        return mark.getTimestamp() < 0 ? mark.getTimestamp() - Long.MIN_VALUE : Long.MAX_VALUE;
    }
}

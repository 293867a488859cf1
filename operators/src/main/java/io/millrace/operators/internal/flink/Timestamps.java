package io.millrace.operators.internal.flink;

import org.apache.flink.streaming.api.operators.TimestampedCollector;
import org.apache.flink.util.Collector;

/** Gives a flat map's results times of their own, where Flink would give each its input's. */
public final class Timestamps {
    private Timestamps() {}

    public static <T> void collect(Collector<T> out, T value, long timestampMs) {
        ((TimestampedCollector<T>) out).setAbsoluteTimestamp(timestampMs);
        out.collect(value);
    }
}

package io.millrace.operators.internal;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/**
 * A counter for each name that turns up, such as a model's labels. Every name costs a time series, so only the first
 * hundred get their own, and the others share one.
 */
public final class NamedCounters {
    static final int MAX_NAMES = 100;
    static final String OTHER = "_other";

    private static final int MAX_NAME_CHARS = 80;

    private final Function<String, Counter> register;
    private final Map<String, Counter> counters = new HashMap<>();

    /** @param register makes the counter of a name */
    public NamedCounters(Function<String, Counter> register) {
        this.register = register;
    }

    /** {@code label.LABEL.numDetections}. */
    public static NamedCounters detections(MetricGroup group) {
        return new NamedCounters(label -> group.addGroup("label", label).counter("numDetections"));
    }

    public Counter of(String name) {
        String brief = name.substring(0, Math.min(name.length(), MAX_NAME_CHARS));
        boolean hasRoom = counters.size() < MAX_NAMES || counters.containsKey(brief);
        return counters.computeIfAbsent(hasRoom ? brief : OTHER, register);
    }
}

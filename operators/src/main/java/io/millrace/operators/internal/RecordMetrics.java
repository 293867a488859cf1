package io.millrace.operators.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Failure;
import io.millrace.engine.FailureKind;
import io.millrace.engine.task.Outcome;
import io.millrace.engine.task.detect.Trackable;
import io.millrace.operators.internal.flink.FlinkRuntime;
import java.util.EnumMap;
import java.util.Map;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.metrics.MetricGroup;

/** Counts a subtask's records, failures and detections, and times the latest ones that had an answer. */
public final class RecordMetrics {
    private static final int WINDOW = 1024;

    private final Counter records;
    private final Map<FailureKind, Counter> failures = new EnumMap<>(FailureKind.class);
    private final NamedCounters detections;
    private final Histogram decode;
    private final Histogram inference;
    private final Histogram total;

    public RecordMetrics(MetricGroup group) {
        records = group.counter("numRecords");
        for (FailureKind kind : FailureKind.values()) {
            failures.put(kind, group.addGroup("kind", kind.label()).counter("numFailures"));
        }
        detections = NamedCounters.detections(group);
        decode = group.histogram("decodeMicros", FlinkRuntime.slidingHistogram(WINDOW));
        inference = group.histogram("inferenceMicros", FlinkRuntime.slidingHistogram(WINDOW));
        total = group.histogram("recordMicros", FlinkRuntime.slidingHistogram(WINDOW));
    }

    public void record(Outcome<?> outcome) {
        records.inc();
        Failure failure = outcome.failure();
        if (failure != null) {
            requireNonNull(failures.get(failure.kind())).inc();
        } else {
            decode.update(outcome.prepareNanos() / 1000);
            inference.update(outcome.inferenceNanos() / 1000);
            total.update(outcome.totalNanos() / 1000);
        }
        if (outcome.answer() instanceof Trackable objects) {
            objects.boxes().forEach(found -> detections.of(found.label()).inc());
        }
    }
}

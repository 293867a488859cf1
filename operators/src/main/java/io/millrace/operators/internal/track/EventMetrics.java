package io.millrace.operators.internal.track;

import io.millrace.engine.track.TrackEvent;
import io.millrace.operators.internal.NamedCounters;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/** Counts all events, and those of lines and zones by name. Cameras are not told apart, since there may be any number. */
final class EventMetrics {
    private final MetricGroup group;
    private final Counter all;

    /** By {@code in}, {@code out}, {@code enter} or {@code exit}. */
    private final Map<String, NamedCounters> named = new HashMap<>();

    EventMetrics(MetricGroup group) {
        this.group = group;
        this.all = group.counter("numEvents");
    }

    void count(TrackEvent event) {
        all.inc();
        if (event.name() != null) {
            String what = event.direction() == null
                    ? event.type().label()
                    : event.direction().label();
            Counter counter = named.computeIfAbsent(what, this::countersOf).of(event.name());
            counter.inc();
        }
    }

    private NamedCounters countersOf(String what) {
        return new NamedCounters(
                name -> group.addGroup("name", name).addGroup("event", what).counter("numEvents"));
    }
}

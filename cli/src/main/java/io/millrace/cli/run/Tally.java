package io.millrace.cli.run;

import io.millrace.engine.Internal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the job's counters for the status line. Flink makes it by reflection, as a metric reporter.
 *
 * @hidden
 */
@Internal
public final class Tally implements MetricReporterFactory, MetricReporter {
    /** Flink's name for the records that a source has yet to read. */
    static final String LAG = "pendingRecords";

    /** A counter or a gauge, with the kind of failure that it counts, if any. */
    private record Source(String name, @Nullable String kind, LongSupplier value) {}

    private static final Map<Metric, Source> SOURCES = new ConcurrentHashMap<>();

    /** The option that turns it on. */
    static Configuration option() {
        return Configuration.fromMap(Map.of("metrics.reporter.status.factory.class", Tally.class.getName()));
    }

    /** The sum over all subtasks, since they last started. */
    static long sum(String name) {
        return SOURCES.values().stream()
                .filter(source -> source.name().equals(name))
                .mapToLong(source -> source.value().getAsLong())
                .sum();
    }

    /** The kind that most dead letters have, if there are any. */
    static Optional<String> commonestFailure() {
        Map<String, Long> byKind = new TreeMap<>(Map.of("refused by the output topic", sum("numRefusedResults")));
        for (Source source : SOURCES.values()) {
            if (source.kind() != null) {
                byKind.merge(source.kind(), source.value().getAsLong(), Long::sum);
            }
        }
        return byKind.entrySet().stream()
                .filter(kind -> kind.getValue() > 0)
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey);
    }

    @Override
    public MetricReporter createMetricReporter(Properties properties) {
        return this;
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        if (metric instanceof Counter counter
                && List.of(group.getScopeComponents()).contains("millrace")) {
            SOURCES.put(metric, new Source(name, group.getAllVariables().get("<kind>"), counter::getCount));
        } else if (metric instanceof Gauge<?> gauge && name.equals(LAG)) {
            SOURCES.put(metric, new Source(name, null, () -> ((Number) gauge.getValue()).longValue()));
        }
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
        SOURCES.remove(metric);
    }

    @Override
    public void close() {}
}

package io.millrace.cli.run;

import io.millrace.engine.Internal;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/**
 * Adds up the job's counters for the status line. Flink makes it by reflection, as a metric reporter.
 *
 * @hidden
 */
@Internal
public final class Tally implements MetricReporterFactory, MetricReporter {
    private static final Map<Counter, String> COUNTERS = new ConcurrentHashMap<>();

    /** The option that turns it on. */
    static Configuration option() {
        return Configuration.fromMap(Map.of("metrics.reporter.status.factory.class", Tally.class.getName()));
    }

    /** The sum over all subtasks, since they last started. */
    static long sum(String name) {
        return COUNTERS.entrySet().stream()
                .filter(counter -> counter.getValue().equals(name))
                .mapToLong(counter -> counter.getKey().getCount())
                .sum();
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
            COUNTERS.put(counter, name);
        }
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
        COUNTERS.remove(metric);
    }

    @Override
    public void close() {}
}

package io.millrace.cli.run;

import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** Finds the metric reporters that a job asks for and will not get. Flink would say so only in its log. */
final class Reporters {
    private static final String PREFIX = "metrics.reporter.";
    private static final String PROMETHEUS = "org.apache.flink.metrics.prometheus.PrometheusReporterFactory";

    private Reporters() {}

    static List<String> warnings(Map<String, String> options) {
        return options.keySet().stream()
                .filter(key -> key.startsWith(PREFIX))
                .map(key -> PREFIX + key.substring(PREFIX.length()).split("\\.", 2)[0] + ".factory.class")
                .distinct()
                .filter(key -> !isAvailable(options.getOrDefault(key, "")))
                .map(key -> "flink." + key
                        + (options.containsKey(key) ? " names a reporter that is not on the class path" : " is not set")
                        + ", so that reporter is off; for Prometheus, set it to " + PROMETHEUS)
                .toList();
    }

    private static boolean isAvailable(String factory) {
        return ServiceLoader.load(MetricReporterFactory.class).stream()
                .anyMatch(provider -> provider.type().getName().equals(factory));
    }
}

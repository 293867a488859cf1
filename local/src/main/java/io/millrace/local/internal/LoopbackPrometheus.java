package io.millrace.local.internal;

import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.exporter.HTTPServer;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.prometheus.AbstractPrometheusReporter;
import org.apache.flink.metrics.prometheus.PrometheusReporterFactory;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.apache.flink.util.NetUtils;

/**
 * Takes the place of Flink's Prometheus reporter, which listens on every address, and whose failure to start is only
 * logged. This one is on loopback unless its option {@code host} names another address, and binds before the cluster starts.
 */
public final class LoopbackPrometheus extends AbstractPrometheusReporter {
    private static final String PREFIX = "metrics.reporter.";
    private static final String FACTORY = "factory.class";
    private static final String ID = "millrace-id";
    private static final Map<String, LoopbackPrometheus> OPEN = new ConcurrentHashMap<>();

    private final String id = UUID.randomUUID().toString();
    private final String host;
    private final HTTPServer server;

    private LoopbackPrometheus(String host, String ports) throws IOException {
        this.host = host;
        this.server = bind(host, ports, registryOf(this));
        OPEN.put(id, this);
    }

    /** If the options ask for Flink's reporter, starts one of these, and changes them to name it. */
    public static Optional<LoopbackPrometheus> replaceIn(Configuration options, String loopback) throws IOException {
        Map<String, String> given = options.toMap();
        for (Map.Entry<String, String> option : given.entrySet()) {
            String key = option.getKey();
            if (key.startsWith(PREFIX)
                    && key.endsWith("." + FACTORY)
                    && option.getValue().equals(PrometheusReporterFactory.class.getName())) {
                String own = key.substring(0, key.length() - FACTORY.length());
                LoopbackPrometheus reporter = new LoopbackPrometheus(
                        given.getOrDefault(own + "host", loopback), given.getOrDefault(own + "port", "9249"));
                options.setString(key, Factory.class.getName());
                options.setString(own + ID, reporter.id);
                // Flink's filter would give two labels in another alphabet the same name.
                String filter = own + "filterLabelValueCharacters";
                options.setString(filter, given.getOrDefault(filter, "false"));
                return Optional.of(reporter);
            }
        }
        return Optional.empty();
    }

    public URI address() {
        return URI.create(
                "http://" + NetUtils.unresolvedHostAndPortToNormalizedString(host, server.getPort()) + "/metrics");
    }

    @Override
    public void close() {
        if (OPEN.remove(id) != null) {
            server.stop();
            super.close();
        }
    }

    private static HTTPServer bind(String host, String ports, CollectorRegistry registry) throws IOException {
        for (Iterator<Integer> port = NetUtils.getPortRangeFromString(ports); port.hasNext(); ) {
            try {
                return new HTTPServer(new InetSocketAddress(host, port.next()), registry, true);
            } catch (BindException taken) {
                // The next port may be free.
            }
        }
        throw new BindException("Prometheus's port " + ports + " on " + host + " is in use, or cannot be used");
    }

    /** Flink keeps the registry to its own package. */
    private static CollectorRegistry registryOf(AbstractPrometheusReporter reporter) {
        try {
            Field field = AbstractPrometheusReporter.class.getDeclaredField("registry");
            field.setAccessible(true);
            return (CollectorRegistry) field.get(reporter);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Flink's Prometheus reporter has changed", e);
        }
    }

    /** Hands Flink the reporter that was started for its options. */
    public static final class Factory implements MetricReporterFactory {
        @Override
        public MetricReporter createMetricReporter(Properties properties) {
            return Objects.requireNonNull(OPEN.get(properties.getProperty(ID)));
        }
    }
}

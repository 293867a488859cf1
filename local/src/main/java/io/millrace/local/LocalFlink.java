package io.millrace.local;

import io.millrace.local.internal.LoopbackPrometheus;
import io.millrace.local.internal.ReadOnlyRest;
import java.net.URI;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;

/**
 * A Flink MiniCluster with one TaskManager in this process. It outlives the jobs that are submitted to it.
 *
 * <pre>{@code
 * try (LocalFlink flink = LocalFlink.builder().slots(2).start()) {
 *     StreamExecutionEnvironment env = flink.environment();
 * }
 * }</pre>
 */
public final class LocalFlink implements AutoCloseable {
    private final MiniCluster cluster;
    private final Configuration configuration;
    private final Optional<URI> metricsAddress;

    private LocalFlink(MiniCluster cluster, Configuration configuration, Optional<URI> metricsAddress) {
        this.metricsAddress = metricsAddress;
        this.cluster = cluster;
        this.configuration = configuration;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** A new environment, with the cluster's options, whose jobs run on this cluster. */
    public StreamExecutionEnvironment environment() {
        Configuration options = new Configuration(configuration)
                .set(DeploymentOptions.TARGET, MiniClusterExecutor.NAME)
                .set(DeploymentOptions.ATTACHED, true);
        return new StreamExecutionEnvironment(
                new MiniClusterExecutor(cluster),
                options,
                Thread.currentThread().getContextClassLoader());
    }

    /**
     * Where Flink's web UI and REST API are served. Any local user can reach them, so they refuse every request that
     * would change something, unless the option {@code millrace.rest.read-only} is false.
     */
    public URI webAddress() {
        return cluster.getRestAddress().join();
    }

    /**
     * Where Prometheus can scrape, if the options name Flink's {@code PrometheusReporterFactory}. It is on loopback,
     * unless that reporter's option {@code host} names another address.
     */
    public Optional<URI> metricsAddress() {
        return metricsAddress;
    }

    /** Flink's own handle, to list jobs, take checkpoints or stop a TaskManager. */
    public MiniCluster miniCluster() {
        return cluster;
    }

    @Override
    public void close() {
        cluster.closeAsync().join();
    }

    /** By default the cluster has 4 slots, and its web UI takes any free port. */
    public static final class Builder {
        private final Configuration configuration = new Configuration()
                .set(TaskManagerOptions.NUM_TASK_SLOTS, 4)
                .set(RestOptions.BIND_PORT, "0")
                .set(ReadOnlyRest.ENABLED, true)
                // The web UI then shows no buttons that would be refused.
                .set(WebOptions.SUBMIT_ENABLE, false)
                .set(WebOptions.CANCEL_ENABLE, false)
                .set(WebOptions.RESCALE_ENABLE, false);

        private Builder() {}

        public Builder slots(int slots) {
            configuration.set(TaskManagerOptions.NUM_TASK_SLOTS, slots);
            return this;
        }

        /** The web UI's port, or a range such as {@code 8081-8099} whose first free port it takes. */
        public Builder webPorts(String ports) {
            configuration.set(RestOptions.BIND_PORT, ports);
            return this;
        }

        /** Adds any of Flink's options, but for the addresses to bind to. Jobs take them as their defaults. */
        public Builder configuration(Configuration options) {
            configuration.addAll(options);
            return this;
        }

        /**
         * Starts the cluster.
         *
         * @throws StartupException if the port is in use, or an option is refused
         */
        public LocalFlink start() {
            Configuration options = new Configuration(configuration)
                    .set(RestOptions.ADDRESS, Loopback.HOST)
                    .set(RestOptions.BIND_ADDRESS, Loopback.HOST)
                    .set(JobManagerOptions.BIND_HOST, Loopback.HOST)
                    .set(TaskManagerOptions.HOST, Loopback.HOST)
                    .set(TaskManagerOptions.BIND_HOST, Loopback.HOST);
            Optional<LoopbackPrometheus> prometheus = Optional.empty();
            try {
                Configuration own = new Configuration(options);
                prometheus = LoopbackPrometheus.replaceIn(own, Loopback.HOST);
                return new LocalFlink(started(own), options, prometheus.map(LoopbackPrometheus::address));
            } catch (Exception e) {
                prometheus.ifPresent(LoopbackPrometheus::close);
                Throwable cause = ExceptionUtils.findThrowable(e, thrown -> thrown.getCause() == null)
                        .orElse(e);
                throw new StartupException("Flink cannot start: " + cause.getMessage(), e);
            }
        }

        private static MiniCluster started(Configuration options) throws Exception {
            MiniCluster cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                    .setConfiguration(options)
                    .setCommonBindAddress(Loopback.HOST)
                    .setNumSlotsPerTaskManager(options.get(TaskManagerOptions.NUM_TASK_SLOTS))
                    .build());
            cluster.start();
            return cluster;
        }
    }
}

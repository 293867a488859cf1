package io.millrace.jobs.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.jobs.internal.kafka.KafkaClients;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The Flink options that a job runs with: the job file's, over the cluster's, over our defaults. */
public final class FlinkOptions {
    static final Setting<Map<String, String>> SETTING = Setting.optional(
            "flink",
            ValueType.PROPERTIES,
            "see below",
            "Any Flink option, such as `parallelism.default`. It wins over the cluster's.");

    static final Map<String, String> DEFAULTS = Map.of(
            "execution.checkpointing.interval",
            "2s",
            // Where records queue in front of a slow model, an aligned checkpoint waits for them all.
            "execution.checkpointing.unaligned.enabled",
            "true",
            // Savepoints are always aligned, so the queues must be short too.
            "taskmanager.network.memory.buffer-debloat.enabled",
            "true",
            // A live chunk must not wait 100 ms in the shuffle for its buffer to fill.
            "execution.buffer-timeout.interval",
            "0ms",
            // No operator changes a record, so a picture need not be copied at each step of the chain.
            "pipeline.object-reuse",
            "true",
            "pipeline.generic-types",
            "false");

    /**
     * A broker may be away for any length of time, so a job never gives up. What cannot heal ends it at once, by Flink's
     * {@code SuppressRestartsException}.
     */
    static final Map<String, String> RESTARTS = Map.of(
            "restart-strategy.type", "exponential-delay",
            "restart-strategy.exponential-delay.backoff-multiplier", "2",
            "restart-strategy.exponential-delay.max-backoff", "30s",
            "restart-strategy.exponential-delay.reset-backoff-threshold", "5min");

    private FlinkOptions() {}

    /** The options to start a job's own cluster with. */
    public static Configuration of(Settings settings) {
        return over(Map.of(), settings);
    }

    /** The options to add to those that the cluster has. */
    static Configuration over(Map<String, String> cluster, Settings settings) {
        Map<String, String> own = settings.properties(SETTING);
        Map<String, String> given = new HashMap<>(cluster);
        given.putAll(own);
        Configuration chosen = Configuration.fromMap(given);

        Map<String, String> options = new HashMap<>(DEFAULTS);

        if (!chosen.contains(RestartStrategyOptions.RESTART_STRATEGY)) {
            options.putAll(RESTARTS);
        }
        if (chosen.contains(CheckpointingOptions.CHECKPOINTS_DIRECTORY)) {
            // A job that has failed can then go on from its last checkpoint.
            options.put(
                    CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION.key(),
                    ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION.name());
        }
        options.keySet().removeAll(given.keySet());
        options.putAll(own);
        return Configuration.fromMap(options);
    }

    /** For a user's own job, which gets no default of ours but the checkpoints that its results need. */
    public static void ensureCheckpoints(StreamExecutionEnvironment env, KafkaClients clients) {
        String interval = CheckpointingOptions.CHECKPOINTING_INTERVAL.key();
        if (!env.getCheckpointConfig().isCheckpointingEnabled()) {
            env.configure(Configuration.fromMap(Map.of(interval, requireNonNull(DEFAULTS.get(interval)))));
        }
        if (clients.isExactlyOnce()) {
            checkExactlyOnce(Configuration.fromMap(env.getConfiguration().toMap()), clients);
        }
    }

    /** Refuses checkpoint options under which results would never be committed, or be repeated. */
    static void checkExactlyOnce(Configuration options, KafkaClients clients) {
        String wayOut = ", or set kafka.delivery-guarantee to at-least-once";
        if (CheckpointingOptions.getCheckpointingMode(options) != CheckpointingMode.EXACTLY_ONCE
                || !CheckpointingOptions.isCheckpointingEnabled(options)) {
            throw new JobException("exactly-once needs checkpoints: set execution.checkpointing.interval above 0 and"
                    + " execution.checkpointing.mode to EXACTLY_ONCE" + wayOut);
        }
        Duration interval = options.get(CheckpointingOptions.CHECKPOINTING_INTERVAL);
        clients.transactionTimeout()
                .filter(timeout -> timeout.compareTo(interval) <= 0)
                .ifPresent(timeout -> {
                    throw new JobException("Kafka would abort each transaction after " + timeout.toSeconds()
                            + " s, before its checkpoint: shorten execution.checkpointing.interval" + wayOut);
                });
    }
}

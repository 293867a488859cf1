package io.millrace.jobs.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.jobs.internal.kafka.KafkaClients;
import io.millrace.tasks.internal.AudioTaskType;
import io.millrace.tasks.internal.TaskTypes;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.FallbackKey;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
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
            // An aligned checkpoint, and every savepoint, waits for the queues in a shuffle.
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
     * An audio job's chunks queue in the shuffle in front of a slow model, so its checkpoints must overtake them. No other
     * job has a model behind a shuffle.
     */
    static final Map<String, String> AUDIO = Map.of("execution.checkpointing.unaligned.enabled", "true");

    /**
     * A broker may be away for any length of time, so a job never gives up. What cannot heal ends it at once, by Flink's
     * {@code SuppressRestartsException}.
     */
    static final Map<String, String> RESTARTS = Map.of(
            "restart-strategy.type", "exponential-delay",
            "restart-strategy.exponential-delay.backoff-multiplier", "2",
            "restart-strategy.exponential-delay.max-backoff", "30s",
            "restart-strategy.exponential-delay.reset-backoff-threshold", "5min");

    /** Those that we set or go by. Flink also knows some of them by older names. */
    private static final List<ConfigOption<?>> KNOWN = List.of(
            CheckpointingOptions.CHECKPOINTING_INTERVAL,
            CheckpointingOptions.ENABLE_UNALIGNED,
            CheckpointingOptions.CHECKPOINTS_DIRECTORY,
            CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
            TaskManagerOptions.BUFFER_DEBLOAT_ENABLED,
            ExecutionOptions.BUFFER_TIMEOUT,
            PipelineOptions.OBJECT_REUSE,
            PipelineOptions.GENERIC_TYPES,
            RestartStrategyOptions.RESTART_STRATEGY);

    private FlinkOptions() {}

    /** The options to start a job's own cluster with. */
    public static Configuration of(Settings settings) {
        return over(Map.of(), settings);
    }

    /** The options to add to those that the cluster has. */
    static Configuration over(Map<String, String> cluster, Settings settings) {
        Map<String, String> own = withCurrentNames(settings.properties(SETTING));
        Map<String, String> given = withCurrentNames(cluster);
        given.putAll(own);
        Configuration chosen = Configuration.fromMap(given);

        Map<String, String> options = new HashMap<>(DEFAULTS);
        if (settings.get(TaskTypes.TASK) instanceof AudioTaskType) {
            options.putAll(AUDIO);
        }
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

    /** A copy that has each value under its option's current name too, which is the one that Flink reads first. */
    private static Map<String, String> withCurrentNames(Map<String, String> options) {
        Map<String, String> current = new HashMap<>(options);
        for (ConfigOption<?> option : KNOWN) {
            for (FallbackKey older : option.fallbackKeys()) {
                if (options.containsKey(older.getKey())) {
                    current.putIfAbsent(option.key(), options.get(older.getKey()));
                }
            }
        }
        return current;
    }

    /** For a user's own job, which gets no default of ours but the checkpoints that its results need. */
    public static void ensureCheckpoints(StreamExecutionEnvironment env, KafkaClients clients) {
        String interval = CheckpointingOptions.CHECKPOINTING_INTERVAL.key();
        if (!env.getCheckpointConfig().isCheckpointingEnabled()
                && new ProgramOptions(env.getConfiguration().toMap()).allows(interval)) {
            env.configure(Configuration.fromMap(Map.of(interval, requireNonNull(DEFAULTS.get(interval)))));
        }
        if (clients.isExactlyOnce()) {
            checkExactlyOnce(Configuration.fromMap(env.getConfiguration().toMap()), clients);
        }
    }

    /** Refuses checkpoint options under which results would never be committed, or be repeated. */
    static void checkExactlyOnce(Configuration options, KafkaClients clients) {
        String wayOut = ", or set kafka.delivery-guarantee to at-least-once";
        Duration interval = options.get(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ZERO);
        if (interval.toMillis() <= 0
                || options.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH
                || options.get(CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE) != CheckpointingMode.EXACTLY_ONCE) {
            throw new JobException("exactly-once needs checkpoints: set execution.checkpointing.interval above 0 and"
                    + " execution.checkpointing.mode to EXACTLY_ONCE" + wayOut);
        }
        clients.transactionTimeout()
                .filter(timeout -> timeout.compareTo(interval) <= 0)
                .ifPresent(timeout -> {
                    throw new JobException("Kafka would abort each transaction after " + timeout.toSeconds()
                            + " s, before its checkpoint: shorten execution.checkpointing.interval" + wayOut);
                });
    }
}

package io.millrace.cli.run;

import static java.util.Objects.requireNonNull;

import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.ModelException;
import io.millrace.jobs.internal.FlinkOptions;
import io.millrace.jobs.internal.Job;
import io.millrace.local.LocalFlink;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Settings;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStats;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** One job on a MiniCluster of its own. */
public final class LocalJob implements AutoCloseable {
    private static final Duration STOP_LIMIT = Duration.ofMinutes(5);

    /** A Kafka client that has lost its broker can hold the cluster up for minutes. */
    private static final Duration CLOSE_LIMIT = Duration.ofSeconds(5);

    private static final Duration REGISTRATION_LIMIT = Duration.ofSeconds(10);

    private final LocalFlink flink;
    private @Nullable JobClient client;
    private long reportedFailureMs;

    /** Starts a cluster with a job's options, which may name a port of their own, and a slot for each subtask. */
    public LocalJob(Settings settings, String webPorts) {
        Configuration options = FlinkOptions.of(settings);
        Reporters.warnings(options.toMap()).forEach(warning -> Terminal.note("millrace: warning: " + warning));
        try {
            int slots = Math.max(1, options.get(CoreOptions.DEFAULT_PARALLELISM));
            flink = LocalFlink.builder()
                    .slots(slots)
                    .webPorts(options.getOptional(RestOptions.BIND_PORT).orElse(webPorts))
                    .configuration(Tally.option())
                    .configuration(options)
                    .start();
        } catch (IllegalArgumentException e) {
            throw new CommandFailure("a Flink option is refused: " + e.getMessage(), e);
        }
    }

    /** The job key that makes Flink write its checkpoints in a folder. */
    public static String checkpointsIn(Path folder) {
        return "flink." + CheckpointingOptions.CHECKPOINTS_DIRECTORY.key() + "=" + forFlink(folder);
    }

    /** The options that restore a checkpoint, and let Flink delete it once there is a newer one. */
    static Configuration restoring(Path checkpoint) {
        return new Configuration()
                .set(StateRecoveryOptions.SAVEPOINT_PATH, forFlink(checkpoint))
                .set(StateRecoveryOptions.RESTORE_MODE, RecoveryClaimMode.CLAIM);
    }

    URI webAddress() {
        return flink.webAddress();
    }

    Optional<URI> metricsAddress() {
        return flink.metricsAddress();
    }

    /** Checks the job, and makes it ready to submit. */
    public StreamExecutionEnvironment define(Job job) {
        StreamExecutionEnvironment env = flink.environment();
        job.define(env, warning -> Terminal.note("millrace: warning: " + warning));
        return env;
    }

    public void submit(StreamExecutionEnvironment env) {
        try {
            client = env.executeAsync();
        } catch (Exception e) {
            throw new CommandFailure("the job cannot start: " + cause(e), e);
        }
    }

    /**
     * Shows the job's status and restarts until it ends, or until the future completes.
     *
     * @param onFailure told the trace of each failure; it throws if restarting cannot help
     * @param onCheckpoint run, again and again, once the job has completed a checkpoint or has finished
     * @return whether the job ended
     */
    public boolean watch(Future<?> until, Consumer<String> onFailure, Runnable onCheckpoint)
            throws InterruptedException {
        TaskManagerWatch taskManager = new TaskManagerWatch(flink.miniCluster(), REGISTRATION_LIMIT);
        RestartLoop restarts = new RestartLoop();
        try (StatusLine status = new StatusLine()) {
            for (; !until.isDone(); Thread.sleep(250)) {
                AccessExecutionGraph graph = flink.miniCluster()
                        .getArchivedExecutionGraph(requireNonNull(client).getJobID())
                        .join();
                ErrorInfo failure = graph.getFailureInfo();
                if (failure != null
                        && (failure.getTimestamp() != reportedFailureMs || graph.getState() == JobStatus.FAILED)) {
                    reportedFailureMs = failure.getTimestamp();
                    report(failure, graph.getState(), onFailure);
                    if (restarts.isHopeless(failure.getExceptionAsString(), latestCheckpoint(graph))) {
                        throw new CommandFailure("the job fails again at every restart: " + cause(errorOf(failure)));
                    }
                }
                long checkpoint = latestCheckpoint(graph);
                if (checkpoint > 0 || graph.getState() == JobStatus.FINISHED) {
                    onCheckpoint.run();
                }
                if (graph.getState().isGloballyTerminalState()) {
                    return true;
                }
                taskManager.check(checkpoint);
                status.update(status(graph).name().toLowerCase(Locale.ROOT), checkpoint);
            }
            return false;
        } catch (IllegalStateException | CompletionException e) {
            throw new CommandFailure(
                    "Flink's cluster has failed: " + cause(e)
                            + "\nThe same command carries on from the latest checkpoint.",
                    e);
        }
    }

    /**
     * Stops with a savepoint, which commits the last results.
     *
     * @param whileWaiting run every few seconds; it throws to give up
     * @throws CommandFailure if the job takes no savepoint
     */
    void stop(Path savepoints, Runnable whileWaiting) throws InterruptedException {
        Future<String> savepoint =
                requireNonNull(client).stopWithSavepoint(false, forFlink(savepoints), SavepointFormatType.CANONICAL);
        for (Instant deadline = Instant.now().plus(STOP_LIMIT); Instant.now().isBefore(deadline); ) {
            try {
                savepoint.get(2, TimeUnit.SECONDS);
                return;
            } catch (TimeoutException e) {
                whileWaiting.run();
            } catch (ExecutionException e) {
                throw new CommandFailure("the job is in no state to take one", e);
            }
        }
        throw new CommandFailure("it took more than " + STOP_LIMIT.toMinutes() + " minutes");
    }

    @Override
    public void close() {
        flink.miniCluster()
                .closeAsync()
                .completeOnTimeout(null, CLOSE_LIMIT.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    /** Flink takes a URI in which nothing is escaped. */
    static String forFlink(Path folder) {
        return new org.apache.flink.core.fs.Path(folder.toUri()).toString();
    }

    private static void report(ErrorInfo failure, JobStatus state, Consumer<String> onFailure) {
        Throwable error = errorOf(failure);
        onFailure.accept(failure.getExceptionAsString());
        if (state == JobStatus.FAILED) {
            throw new CommandFailure("the job failed: " + cause(error), error);
        } else if (state != JobStatus.FAILING) {
            Terminal.note("millrace: the job restarts after: " + cause(error));
        }
    }

    private static Throwable errorOf(ErrorInfo failure) {
        return failure.getException().deserializeError(LocalJob.class.getClassLoader());
    }

    /** To Flink a job is running even while its tasks wait for a slot or load their models. */
    private static JobStatus status(AccessExecutionGraph graph) {
        boolean working = StreamSupport.stream(graph.getAllExecutionVertices().spliterator(), false)
                .map(AccessExecutionVertex::getExecutionState)
                .allMatch(state -> state == ExecutionState.RUNNING || state == ExecutionState.FINISHED);
        return graph.getState() == JobStatus.RUNNING && !working ? JobStatus.INITIALIZING : graph.getState();
    }

    private static long latestCheckpoint(AccessExecutionGraph graph) {
        return Optional.ofNullable(graph.getCheckpointStatsSnapshot())
                .map(CheckpointStatsSnapshot::getHistory)
                .map(history -> history.getLatestCompletedCheckpoint())
                .map(CompletedCheckpointStats::getCheckpointId)
                .orElse(0L);
    }

    /** Our own message if there is one in the chain, or else the innermost. */
    private static String cause(Throwable error) {
        return ExceptionUtils.findThrowable(
                        error, link -> link instanceof ModelException || link instanceof JobException)
                .map(Throwable::getMessage)
                .orElseGet(() -> ExceptionUtils.findThrowable(error, link -> link.getCause() == null)
                        .orElse(error)
                        .toString())
                .lines()
                .findFirst()
                .orElse("");
    }
}

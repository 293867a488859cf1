package io.millrace.cli.run;

import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Terminal;
import java.time.Duration;
import java.util.OptionalLong;
import org.apache.flink.runtime.minicluster.MiniCluster;

/**
 * Does for a MiniCluster what Kubernetes does for a real one. After a fatal error the MiniCluster logs the cause and
 * closes its TaskManager, and the job would wait for another for ever.
 */
final class TaskManagerWatch {
    private static final int MAX_REPLACEMENTS = 3;

    private final MiniCluster cluster;
    private final Duration grace;
    private OptionalLong missedSinceNanos = OptionalLong.empty();
    private long checkpointAtLoss = -1;
    private int replacements;

    /** The grace is the time that a live TaskManager has to register, at its start or after a pause. */
    TaskManagerWatch(MiniCluster cluster, Duration grace) {
        this.cluster = cluster;
        this.grace = grace;
    }

    /**
     * Starts a TaskManager if the cluster has had none for the grace.
     *
     * @param checkpoint the job's latest, which shows whether earlier replacements were of any use
     * @throws CommandFailure if they keep dying before the job has made a checkpoint
     */
    void check(long checkpoint) {
        if (cluster.requestClusterOverview().join().getNumTaskManagersConnected() > 0) {
            missedSinceNanos = OptionalLong.empty();
        } else if (missedSinceNanos.isEmpty()) {
            missedSinceNanos = OptionalLong.of(System.nanoTime());
        } else if (System.nanoTime() - missedSinceNanos.getAsLong() > grace.toNanos()) {
            replacements = checkpoint == checkpointAtLoss ? replacements + 1 : 1;
            checkpointAtLoss = checkpoint;
            replace();
            missedSinceNanos = OptionalLong.empty();
        }
    }

    private void replace() {
        if (replacements > MAX_REPLACEMENTS) {
            throw new CommandFailure("Flink's TaskManager has died " + replacements + " times with no checkpoint"
                    + " between, of the errors above. The same command carries on from the latest checkpoint.");
        }
        Terminal.note("millrace: Flink's TaskManager has died; the job goes on in a new one.");
        try {
            cluster.startTaskManager();
        } catch (Exception e) {
            throw new CommandFailure("a new TaskManager cannot start: " + e, e);
        }
    }
}

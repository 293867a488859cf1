package io.millrace.jobs.internal.connector;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;

/** One sink subtask's channel to the other subtasks and to the {@link JobCoordinator}: a global aggregate of Flink's. */
final class SinkProgress {
    private static final long NOTHING = -1;
    private static final Duration PAUSE = Duration.ofMillis(50);

    private final GlobalAggregateManager jobManager;
    private final int subtask;
    private final Minimum minimum;

    /** All subtasks have committed their transactions up to a checkpoint. */
    private record Status(boolean holdsLeases, long checkpointId) {}

    SinkProgress(GlobalAggregateManager jobManager, String submission, TaskInfo task) {
        this.jobManager = jobManager;
        this.subtask = task.getIndexOfThisSubtask();
        this.minimum = new Minimum(submission, task.getNumberOfParallelSubtasks());
    }

    /** Returns when it is certain that no other job of this name is running. */
    void awaitLeases() throws IOException, InterruptedException {
        while (!send(NOTHING).holdsLeases()) {
            Thread.sleep(PAUSE.toMillis());
        }
    }

    void committedThrough(long checkpointId) throws IOException {
        send(checkpointId);
    }

    /** Reports a checkpoint as committed, and returns when every subtask has. */
    void awaitAllThrough(long checkpointId) throws IOException, InterruptedException {
        while (send(checkpointId).checkpointId() < checkpointId) {
            Thread.sleep(PAUSE.toMillis());
        }
    }

    private Status send(long checkpointId) throws IOException {
        long[] status = jobManager.updateGlobalAggregate(
                "millrace-sink-of-" + minimum.parallelism(), new long[] {subtask, checkpointId}, minimum);
        return new Status(status[0] == 1, status[1]);
    }

    /**
     * Runs in the JobManager, on the latest report of each subtask. A report is a subtask and its checkpoint, and the
     * result is a {@link Status}. Both travel as arrays, because Flink's RPC cannot load a class of the job's.
     */
    private record Minimum(String submission, int parallelism) implements AggregateFunction<long[], long[], long[]> {
        @Override
        public long[] createAccumulator() {
            return LongStream.generate(() -> NOTHING).limit(parallelism).toArray();
        }

        @Override
        public long[] add(long[] report, long[] bySubtask) {
            bySubtask[(int) report[0]] = report[1];
            JobCoordinator.of(submission).ifPresent(job -> job.resultsCommittedThrough(of(bySubtask)));
            return bySubtask;
        }

        @Override
        public long[] getResult(long[] bySubtask) {
            boolean holdsLeases = JobCoordinator.of(submission)
                    .filter(JobCoordinator::holdsLeases)
                    .isPresent();
            return new long[] {holdsLeases ? 1 : 0, of(bySubtask)};
        }

        @Override
        public long[] merge(long[] first, long[] second) {
            throw new UnsupportedOperationException("a global aggregate has one accumulator");
        }

        private static long of(long[] bySubtask) {
            return Arrays.stream(bySubtask).min().orElseThrow();
        }
    }
}

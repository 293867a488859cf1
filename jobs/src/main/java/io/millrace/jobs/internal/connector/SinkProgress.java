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
        while (!send(NOTHING, NOTHING).holdsLeases()) {
            Thread.sleep(PAUSE.toMillis());
        }
    }

    /**
     * @param committed the checkpoint up to which this subtask has committed its transactions
     * @param answered the checkpoint whose input they cover, which is an earlier one if records were overtaken
     */
    void report(long committed, long answered) throws IOException {
        send(committed, answered);
    }

    /** Reports the transactions of a restored checkpoint as committed. */
    void restored(long checkpointId) throws IOException {
        send(checkpointId, NOTHING);
    }

    /** The same, and returns when every subtask has. */
    void awaitAllRestored(long checkpointId) throws IOException, InterruptedException {
        while (send(checkpointId, NOTHING).checkpointId() < checkpointId) {
            Thread.sleep(PAUSE.toMillis());
        }
    }

    private Status send(long committed, long answered) throws IOException {
        long[] status = jobManager.updateGlobalAggregate(
                "millrace-sink-of-" + minimum.parallelism(), new long[] {subtask, committed, answered}, minimum);
        return new Status(status[0] == 1, status[1]);
    }

    /**
     * Runs in the JobManager, on the latest report of each subtask. A report is a subtask and its two checkpoints,
     * and the result is a {@link Status}. Both travel as arrays, because Flink's RPC cannot load a class of the job's.
     */
    private record Minimum(String submission, int parallelism) implements AggregateFunction<long[], long[][], long[]> {
        private static final int COMMITTED = 1;
        private static final int ANSWERED = 2;

        @Override
        public long[][] createAccumulator() {
            return LongStream.range(0, parallelism)
                    .mapToObj(subtask -> new long[] {subtask, NOTHING, NOTHING})
                    .toArray(long[][]::new);
        }

        @Override
        public long[][] add(long[] report, long[][] reports) {
            reports[(int) report[0]] = report;
            JobCoordinator.of(submission).ifPresent(job -> job.resultsCommittedThrough(of(reports, ANSWERED)));
            return reports;
        }

        @Override
        public long[] getResult(long[][] reports) {
            boolean holdsLeases = JobCoordinator.of(submission)
                    .filter(JobCoordinator::holdsLeases)
                    .isPresent();
            return new long[] {holdsLeases ? 1 : 0, of(reports, COMMITTED)};
        }

        @Override
        public long[][] merge(long[][] first, long[][] second) {
            throw new UnsupportedOperationException("a global aggregate has one accumulator");
        }

        private static long of(long[][] reports, int field) {
            return Arrays.stream(reports)
                    .mapToLong(report -> report[field])
                    .min()
                    .orElseThrow();
        }
    }
}

package io.millrace.jobs.internal.connector;

import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;

/** One sink subtask's line to the other subtasks and to the {@link JobCoordinator}: a global aggregate of Flink's. */
final class SinkProgress {
    private static final long NOTHING = -1;
    private static final Duration PAUSE = Duration.ofMillis(50);

    private final GlobalAggregateManager jobManager;
    private final int subtask;
    private final Minimum minimum;

    /** One subtask has committed all its transactions up to a checkpoint. */
    private record Report(int subtask, long checkpointId) implements Serializable {}

    /** All subtasks have committed their transactions up to a checkpoint. */
    private record Status(boolean holdsLeases, long checkpointId) implements Serializable {}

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
        return jobManager.updateGlobalAggregate(
                "millrace-sink-of-" + minimum.parallelism(), new Report(subtask, checkpointId), minimum);
    }

    /** Runs in the JobManager, on the latest report of each subtask. */
    private record Minimum(String submission, int parallelism) implements AggregateFunction<Report, long[], Status> {
        @Override
        public long[] createAccumulator() {
            return LongStream.generate(() -> NOTHING).limit(parallelism).toArray();
        }

        @Override
        public long[] add(Report report, long[] bySubtask) {
            bySubtask[report.subtask()] = report.checkpointId();
            JobCoordinator.of(submission).ifPresent(job -> job.resultsCommittedThrough(of(bySubtask)));
            return bySubtask;
        }

        @Override
        public Status getResult(long[] bySubtask) {
            return new Status(
                    JobCoordinator.of(submission)
                            .filter(JobCoordinator::holdsLeases)
                            .isPresent(),
                    of(bySubtask));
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

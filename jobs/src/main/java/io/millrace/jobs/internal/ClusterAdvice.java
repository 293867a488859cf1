package io.millrace.jobs.internal;

import io.millrace.operators.Scope;
import io.millrace.tasks.internal.AudioTaskType;
import io.millrace.tasks.internal.settings.JobException;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** What a job that is submitted to a cluster needs of it. The cluster is judged by the client's configuration. */
final class ClusterAdvice {
    /** The options that a JobManager or a TaskManager reads when it starts, and never from a job. */
    private static final Pattern OF_THE_CLUSTER =
            Pattern.compile("(taskmanager|rest|web|blob|env|pekko|security|metrics"
                    + "\\.(reporter|reporters|scope)|high-availability|heartbeat|resourcemanager|slotmanager|kubernetes|yarn|io"
                    + "|external-resources?|s3|fs|jobmanager\\.(memory|rpc|bind-host))(\\..*)?");

    private ClusterAdvice() {}

    /**
     * Warnings, a line each.
     *
     * @param cluster the options from before the job added its own
     * @param env has the job defined in it
     * @throws JobException if the job would not last on this cluster
     */
    static List<String> on(Job job, Configuration cluster, StreamExecutionEnvironment env) {
        List<String> warnings = new ArrayList<>();
        Map<String, String> present = cluster.toMap();
        job.ownFlinkOptions().forEach((key, value) -> {
            if (OF_THE_CLUSTER.matcher(key).matches() && !value.equals(present.get(key))) {
                warnings.add(job.task()
                        .settings()
                        .about(
                                "flink." + key,
                                "is ignored by a cluster that is running; set it in the cluster's config.yaml"));
            }
        });
        if (env.getConfiguration()
                .getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
                .isEmpty()) {
            if (job.task().type() instanceof AudioTaskType) {
                throw new JobException(
                        "an audio job keeps each open utterance's state in its checkpoints, which soon outgrow the JobManager's"
                                + " memory; set execution.checkpointing.dir to a folder that the whole cluster can reach");
            }
            warnings.add("checkpoints stay in the JobManager's memory, where they are lost with it and hold 5 MB a"
                    + " subtask at most; set execution.checkpointing.dir to a folder that the whole cluster can reach");
        }
        long neededMb = nativeMb(job, cluster, env);
        long givenMb = cluster.get(TaskManagerOptions.TASK_OFF_HEAP_MEMORY).getMebiBytes();
        if (givenMb < neededMb) {
            warnings.add("taskmanager.memory.task.off-heap.size is " + givenMb + " MB, but the models take at least "
                    + neededMb + " MB outside the heap, so a container may be killed; `millrace inspect` gives a size");
        }
        if (job.pipeline().isKeyed() && !cluster.get(TaskManagerOptions.BUFFER_DEBLOAT_ENABLED)) {
            warnings.add("a savepoint of this job waits for all the records in its queues; set "
                    + TaskManagerOptions.BUFFER_DEBLOAT_ENABLED.key() + " in the cluster's config.yaml");
        }
        return warnings;
    }

    /** A floor: the runtime itself, and twice the weights for each copy, as loading packs them. */
    private static long nativeMb(Job job, Configuration cluster, StreamExecutionEnvironment env) {
        long weightBytes = env.getCachedFiles().stream()
                .mapToLong(file -> new File(new Path(file.f1.filePath).getPath()).length())
                .sum();
        int slots = Math.min(cluster.get(TaskManagerOptions.NUM_TASK_SLOTS), env.getParallelism());
        int copies = job.task().model().scope() == Scope.SLOT ? Math.max(slots, 1) : 1;
        return 64 + ((2L * copies * weightBytes) >> 20);
    }
}

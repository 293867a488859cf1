package io.millrace.operators.internal;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.operators.Scope;
import io.millrace.operators.internal.flink.ClassLoaderLeaks;
import io.millrace.operators.internal.flink.FlinkRuntime;
import java.io.File;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.externalresource.ExternalResourceInfo;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.metrics.MetricGroup;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The task slot that a subtask runs in: its identity, metrics, cached files, GPUs and share of the memory. */
public final class Slot {
    private static final Logger LOG = LoggerFactory.getLogger(Slot.class);

    /** The most heap that decoding takes for one pixel. */
    private static final int HEAP_BYTES_PER_PIXEL = 12;

    /** What a decoded picture takes while it waits in a batch. */
    private static final int KEPT_BYTES_PER_PIXEL = 3;

    /** How many slots a TaskManager has, and the direct memory that they share. */
    public record Share(int slots, long directBytes) implements Serializable {
        public static Share of(ReadableConfig taskManager) {
            MemorySize direct = taskManager
                    .get(TaskManagerOptions.TASK_OFF_HEAP_MEMORY)
                    .add(taskManager
                            .get(TaskManagerOptions.FRAMEWORK_OFF_HEAP_MEMORY)
                            .divide(2));
            return new Share(taskManager.get(TaskManagerOptions.NUM_TASK_SLOTS), direct.getBytes());
        }
    }

    private final TaskInfo task;
    private final MetricGroup metrics;
    private final String job;
    private final Function<String, File> cachedFiles;
    private final Function<String, Set<ExternalResourceInfo>> resources;
    private final Share share;

    /** From its parts, for a SQL function, which is given no runtime context. */
    public Slot(
            TaskInfo task,
            MetricGroup operatorMetrics,
            Function<String, File> cachedFiles,
            Function<String, Set<ExternalResourceInfo>> resources,
            Share share) {
        this.task = task;
        this.metrics = operatorMetrics.addGroup("millrace");
        this.job = operatorMetrics.getAllVariables().getOrDefault("<job_id>", "");
        this.cachedFiles = cachedFiles;
        this.resources = resources;
        this.share = share;
    }

    public static Slot of(RuntimeContext context) {
        Slot slot = new Slot(
                context.getTaskInfo(),
                context.getMetricGroup(),
                name -> context.getDistributedCache().getFile(name),
                context::getExternalResourceInfos,
                Share.of(FlinkRuntime.taskManagerConfiguration(context)));
        String job = slot.job;
        ClassLoader classes = context.getUserCodeClassLoader();
        context.registerUserCodeClassLoaderReleaseHookIfAbsent("millrace-" + job, () -> {
            // The backstop for a function that Flink could not close.
            EngineRegistry.closeAll(job);
            ClassLoaderLeaks.detachThreads(classes);
        });
        return slot;
    }

    public MetricGroup metrics() {
        return metrics;
    }

    /** This slot's share of the TaskManager's heap. */
    public long heapBytes() {
        return Runtime.getRuntime().maxMemory() / share.slots();
    }

    /** The group that shares engines. Subtasks move between slots at a failover, so it is never the subtask's index. */
    EngineRegistry.Owner owner(Scope scope) {
        return new EngineRegistry.Owner(job, scope == Scope.SLOT ? task.getAllocationIDAsString() : "");
    }

    Path cachedFile(String name) {
        return cachedFiles.apply(name).toPath();
    }

    /** The options with the GPU that Flink's {@code gpu} resource gives this TaskManager, where it gives any. */
    EngineOptions withAssignedGpu(EngineOptions options, Scope scope) {
        if (options.device() != EngineOptions.Device.CUDA) {
            return options;
        }
        List<Integer> gpus = resources.apply("gpu").stream()
                .flatMap(gpu -> gpu.getProperty("index").stream())
                .map(Integer::valueOf)
                .sorted()
                .toList();
        int position = scope == Scope.SLOT ? task.getIndexOfThisSubtask() : 0;
        return gpus.isEmpty() ? options : options.withDevice(options.device(), gpus.get(position % gpus.size()));
    }

    /** The limits, lowered to what this slot's share of the memory can hold. */
    Limits fitLimits(Limits limits, int batchSize) {
        int slots = share.slots();
        Limits lowered = fitLimits(limits, heapBytes(), share.directBytes() / slots, batchSize);
        if (!lowered.equals(limits)) {
            LOG.info(
                    "Lowered the limits to {}, which is what one of this TaskManager's {} slots can hold",
                    lowered,
                    slots);
        }
        return lowered;
    }

    /** Records get half of the heap, and about four copies of a record or a tensor exist while it is processed. */
    static Limits fitLimits(Limits limits, long heapBytes, long directBytes, int batchSize) {
        long perCopyBytes = heapBytes / 2 / 4 / batchSize;
        return new Limits(
                Math.min(limits.maxRecordBytes(), perCopyBytes),
                Math.min(
                        limits.maxPixels(),
                        heapBytes / 2 / (HEAP_BYTES_PER_PIXEL + KEPT_BYTES_PER_PIXEL * (batchSize - 1L))),
                Math.min(limits.maxTensorBytes(), Math.min(perCopyBytes, directBytes / 2 / batchSize + 1)),
                limits.maxNesting());
    }
}

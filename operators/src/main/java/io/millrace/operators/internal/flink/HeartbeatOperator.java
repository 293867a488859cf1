package io.millrace.operators.internal.flink;

import io.millrace.operators.InputProbe;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.metrics.TimerGauge;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * Passes records on, and sends the {@link IdleClock}s after the shuffle a heartbeat for each period in which this task
 * had caught up: it waited for input, its source reported no backlog, and the probe succeeded. It also sends the
 * {@link CheckpointMark}s of a source that asks for them.
 */
@SuppressWarnings("NullAway.Init")
final class HeartbeatOperator<T> extends AbstractUdfStreamOperator<T, InputProbe>
        implements OneInputStreamOperator<T, T> {
    private static final long serialVersionUID = 1L;

    /**
     * Flink sends each latency marker to one receiver at random, so a receiver misses all of n copies per receiver with
     * a probability under e^-n. The next heartbeat makes up for a missed one, except for the last.
     */
    private static final int COPIES = 4;

    private static final int COPIES_OF_LAST = 40;
    private static final long PROBE_SHUTDOWN_SECONDS = 10;

    private final long periodMs;
    private final boolean marksCheckpoints;

    private transient ExecutorService probeThread;
    private transient CompletableFuture<Boolean> caughtUp;
    private transient TimerGauge idleTime;
    private transient long seenIdleMs;
    private transient long startNanos;
    private transient boolean sourceHasBacklog;
    private transient boolean finished;

    HeartbeatOperator(InputProbe probe, long periodMs, boolean marksCheckpoints) {
        super(probe);
        this.marksCheckpoints = marksCheckpoints;
        this.periodMs = periodMs;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The task cancels its timers.
    public void open() throws Exception {
        super.open();
        probeThread = Executors.newSingleThreadExecutor(new ExecutorThreadFactory("millrace-input-probe"));
        caughtUp = CompletableFuture.completedFuture(false);
        idleTime = getContainingTask()
                .getEnvironment()
                .getMetricGroup()
                .getIOMetricGroup()
                .getIdleTimeMsPerSecond();
        startNanos = System.nanoTime();
        getProcessingTimeService().scheduleWithFixedDelay(now -> endPeriod(), periodMs, periodMs);
    }

    @Override
    public void processElement(StreamRecord<T> element) {
        output.collect(element);
    }

    @Override
    public void processRecordAttributes(RecordAttributes attributes) {
        sourceHasBacklog = attributes.isBacklog();
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) {
        if (marksCheckpoints && !finished) {
            output.emitWatermark(CheckpointMark.of(checkpointId));
        }
    }

    /** A subtask whose input has ended must not stop the clocks for ever. */
    @Override
    public void finish() throws Exception {
        super.finish();
        finished = true;
        send(IdleClock.FINISHED, COPIES_OF_LAST);
    }

    @Override
    public void close() throws Exception {
        try {
            if (probeThread != null) {
                probeThread.shutdownNow();
                probeThread.awaitTermination(PROBE_SHUTDOWN_SECONDS, TimeUnit.SECONDS);
            }
        } finally {
            super.close();
        }
    }

    private void endPeriod() {
        long idleMsBefore = seenIdleMs;
        seenIdleMs = idleTime.getAccumulatedCount();
        boolean waitedForInput = idleTime.isMeasuring() || seenIdleMs > idleMsBefore;
        if (waitedForInput && !sourceHasBacklog && caughtUp.isDone()) {
            if (caughtUp.join()) {
                send(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos), COPIES);
            }
            caughtUp = CompletableFuture.supplyAsync(this::probe, probeThread);
        }
    }

    private boolean probe() {
        try {
            return userFunction.isCaughtUp();
        } catch (Exception e) {
            LOG.debug("The input probe failed, so the idle timeout is on hold", e);
            return false;
        }
    }

    private void send(long timeMs, int copiesPerReceiver) {
        TaskInfo task = getRuntimeContext().getTaskInfo();
        LatencyMarker heartbeat =
                IdleClock.heartbeat(task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks(), timeMs);
        int receivers = Arrays.stream(getContainingTask().getEnvironment().getAllWriters())
                .mapToInt(ResultPartitionWriter::getNumberOfSubpartitions)
                .max()
                .orElse(1);
        for (int left = receivers == 1 ? 1 : receivers * copiesPerReceiver; left > 0; left--) {
            output.emitLatencyMarker(heartbeat);
        }
    }
}

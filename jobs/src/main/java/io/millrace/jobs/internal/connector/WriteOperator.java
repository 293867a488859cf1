package io.millrace.jobs.internal.connector;

import static java.util.Objects.requireNonNull;

import io.millrace.jobs.internal.broker.AbandonedTransactions;
import io.millrace.operators.internal.flink.CheckpointMark;
import io.millrace.tasks.internal.settings.JobException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes a stream to Kafka, and commits it with Flink's checkpoints. It is an operator, and no pair of a sink's writer and
 * committer, because a restore must go in strict order: take the job's leases, commit the checkpoint's transactions,
 * abort all others, and only then write.
 */
final class WriteOperator<T> extends AbstractStreamOperator<Void> implements OneInputStreamOperator<T, Void> {
    private static final long serialVersionUID = 1L;
    private static final SinkState.Serializer SERIALIZER = new SinkState.Serializer();

    private final Connection connection;
    private final RecordEncoder<T> encoder;
    private final @Nullable AbandonedTransactions abandoned;
    private final boolean exactlyOnce;
    private final boolean hasFinalCheckpoint;
    private final boolean marked;
    private transient @Nullable Running running;
    private transient long lastCheckpointId;
    private transient boolean finished;

    private record Running(
            ListState<byte[]> state, SinkProgress progress, AnsweredInput answered, Delivery delivery, Counter sent) {}

    WriteOperator(
            Connection connection,
            RecordEncoder<T> encoder,
            @Nullable AbandonedTransactions abandoned,
            boolean exactlyOnce,
            boolean hasFinalCheckpoint,
            boolean marked) {
        this.connection = connection;
        this.encoder = encoder;
        this.abandoned = abandoned;
        this.exactlyOnce = exactlyOnce;
        this.hasFinalCheckpoint = hasFinalCheckpoint;
        this.marked = marked;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        ListState<byte[]> state =
                context.getOperatorStateStore().getListState(new ListStateDescriptor<>("transactions", byte[].class));
        List<SinkState> restored = new ArrayList<>();
        for (byte[] bytes : state.get()) {
            restored.add(SimpleVersionedSerialization.readVersionAndDeSerialize(SERIALIZER, bytes));
        }
        SinkProgress progress =
                new SinkProgress(getRuntimeContext().getGlobalAggregateManager(), connection.submission(), task());
        progress.awaitLeases();
        lastCheckpointId = context.getRestoredCheckpointId().orElse(0);
        recover(restored, context.getRestoredCheckpointId(), progress);
        refuseAbandonedTransactions(restored);
        encoder.open(getMetricGroup());
        Set<String> restoredIds = restored.stream()
                .flatMap(part -> part.pending().stream())
                .map(Transaction::id)
                .collect(Collectors.toSet());
        running = new Running(
                state,
                progress,
                new AnsweredInput(marked),
                exactlyOnce
                        ? new ExactlyOnceDelivery(connection, task().getIndexOfThisSubtask(), restoredIds)
                        : new AtLeastOnceDelivery(connection),
                getMetricGroup().counter("numRecordsSend"));
    }

    @Override
    public void processElement(StreamRecord<T> element) throws IOException {
        running().delivery().write(encoder.encode(element.getValue()));
        running().sent().inc();
    }

    @Override
    public void processWatermark(Watermark watermark) throws Exception {
        running().answered().marked(CheckpointMark.checkpointOf(watermark));
        super.processWatermark(watermark);
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws IOException {
        running().answered().snapshotTaken(checkpointId);
        lastCheckpointId = checkpointId;
        running().delivery().preCommit(checkpointId);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        SinkState part = new SinkState(
                connection.job().transactionalIdPrefix(),
                task().getIndexOfThisSubtask(),
                task().getNumberOfParallelSubtasks(),
                running().delivery().pending());
        running().state().update(List.of(SimpleVersionedSerialization.writeVersionAndSerialize(SERIALIZER, part)));
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        running().delivery().commitThrough(checkpointId);
        // A subtask that has finished takes part in no later checkpoint, and must not hold back the group's offsets.
        boolean done = finished && running().delivery().pending().isEmpty();
        long answered = running().answered().afterCommitOf(checkpointId);
        running().progress().report(done ? Long.MAX_VALUE : checkpointId, done ? Long.MAX_VALUE : answered);
    }

    @Override
    public void finish() throws IOException {
        finished = true;
        // The last records go with the first checkpoint that is still to come, whatever its id will be.
        running().delivery().preCommit(lastCheckpointId + 1);
        if (!hasFinalCheckpoint) {
            running().delivery().commitThrough(Long.MAX_VALUE);
        }
    }

    @Override
    public void close() throws Exception {
        if (running != null) {
            running.delivery().close();
        }
        super.close();
    }

    private void recover(List<SinkState> restored, OptionalLong checkpointId, SinkProgress progress)
            throws IOException, InterruptedException {
        int subtask = task().getIndexOfThisSubtask();
        int parallelism = task().getNumberOfParallelSubtasks();
        try (TransactionRecovery recovery = new TransactionRecovery(
                connection, getMetricGroup().addGroup("millrace").counter("numLostTransactions"))) {
            for (SinkState part : restored) {
                recovery.commit(part.pending());
            }
            boolean sameSubtask = restored.size() == 1
                    && restored.get(0).subtask() == subtask
                    && restored.get(0).parallelism() == parallelism;
            if (checkpointId.isPresent() && !sameSubtask) {
                // After a rescale, another subtask may hold earlier results of our keys, or one of our ids.
                progress.awaitAllRestored(checkpointId.getAsLong());
            } else {
                progress.restored(checkpointId.orElse(0));
            }
            recovery.abortLeftovers(owner -> owner % parallelism == subtask);
            restored.forEach(part -> recovery.abortLeftovers(part.prefix(), part.subtask()));
        }
    }

    /** Only at the job's start: once it runs, another job's crash must not end it at its next failover. */
    private void refuseAbandonedTransactions(List<SinkState> restored) {
        if (abandoned != null && !restored.isEmpty() && task().getAttemptNumber() == 0) {
            try {
                abandoned.requireNone(restored.stream().map(SinkState::prefix).toList(), Duration.ofMinutes(1));
            } catch (JobException e) {
                throw new SuppressRestartsException(e);
            }
        }
    }

    private TaskInfo task() {
        return getRuntimeContext().getTaskInfo();
    }

    private Running running() {
        return requireNonNull(running);
    }
}

package io.millrace.operators.internal.flink;

import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledFuture;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.jspecify.annotations.Nullable;

/**
 * Collects records until the batch is full or its wait has passed. It flushes the batch before each checkpoint barrier,
 * so the batch needs no state. A watermark is held back until the records before it have been emitted.
 */
public abstract class BatchingOperator<T, O, F extends Function> extends AbstractUdfStreamOperator<O, F>
        implements OneInputStreamOperator<T, O> {
    /** Stands for the timestamp of a record that has none. */
    protected static final long NO_TIMESTAMP = Long.MIN_VALUE;

    private static final long serialVersionUID = 1L;

    private final int size;
    private final Duration wait;
    private final ArrayList<StreamRecord<T>> batch = new ArrayList<>();

    /** The watermarks that are held back, by the number of the batch's records before each. */
    private final HashMap<Integer, Watermark> watermarks = new HashMap<>();

    private transient @Nullable TypeSerializer<T> copier;
    private transient @Nullable ScheduledFuture<?> timer;

    protected BatchingOperator(F function, int size, Duration wait) {
        super(function);
        this.size = size;
        this.wait = wait;
    }

    /** Returns the outputs of each record, in order. They get their record's timestamp. */
    protected abstract List<List<O>> answer(List<T> records, long[] timestampsMs) throws Exception;

    /** Whether a record may be added to the batch. If not, the batch is flushed first. */
    protected boolean mayJoin(T record, List<T> batch) throws Exception {
        return true;
    }

    @Override
    public void open() throws Exception {
        super.open();
        if (getExecutionConfig().isObjectReuseEnabled()) {
            copier = getOperatorConfig().getTypeSerializerIn(0, getUserCodeClassloader());
        }
    }

    @Override
    public void processElement(StreamRecord<T> element) throws Exception {
        if (!batch.isEmpty() && !mayJoin(element.getValue(), values(batch))) {
            flush();
        }
        batch.add(element.copy(copier == null ? element.getValue() : copier.copy(element.getValue())));
        if (batch.size() == size) {
            flush();
        } else if (batch.size() == 1) {
            long dueMs = getProcessingTimeService().getCurrentProcessingTime() + wait.toMillis();
            timer = getProcessingTimeService().registerTimer(dueMs, now -> flush());
        }
    }

    @Override
    public void processWatermark(Watermark watermark) throws Exception {
        if (batch.isEmpty()) {
            super.processWatermark(watermark);
        } else {
            watermarks.put(batch.size(), watermark);
        }
    }

    @Override
    public void processWatermarkStatus(WatermarkStatus status) throws Exception {
        flush();
        super.processWatermarkStatus(status);
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
        flush();
    }

    @Override
    public void finish() throws Exception {
        flush();
        super.finish();
    }

    /** Processes the batch, and emits its outputs and the watermarks that were held back. */
    protected final void flush() throws Exception {
        if (batch.isEmpty()) {
            return;
        }
        if (timer != null) {
            timer.cancel(false);
        }
        List<StreamRecord<T>> records = List.copyOf(batch);
        Map<Integer, Watermark> marks = Map.copyOf(watermarks);
        batch.clear();
        watermarks.clear();
        List<List<O>> answers = answer(
                values(records),
                records.stream().mapToLong(StreamRecord::getTimestamp).toArray());
        for (int i = 0; i < records.size(); i++) {
            StreamRecord<T> record = records.get(i);
            for (O answer : answers.get(i)) {
                output.collect(
                        record.hasTimestamp()
                                ? new StreamRecord<>(answer, record.getTimestamp())
                                : new StreamRecord<>(answer));
            }
            Watermark watermark = marks.get(i + 1);
            if (watermark != null) {
                super.processWatermark(watermark);
            }
        }
    }

    /** A view, since a copy for each record would take quadratic time. */
    private List<T> values(List<StreamRecord<T>> records) {
        return new AbstractList<>() {
            @Override
            public T get(int index) {
                return records.get(index).getValue();
            }

            @Override
            public int size() {
                return records.size();
            }
        };
    }
}

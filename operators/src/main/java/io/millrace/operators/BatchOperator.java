package io.millrace.operators;

import io.millrace.operators.internal.flink.BatchingOperator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Batches records for the function, so that they share runs of the model. */
final class BatchOperator<T, R> extends BatchingOperator<T, Prediction<T, R>, InferenceFunction<T, R>> {
    private static final long serialVersionUID = 1L;

    private static final long MAX_BATCH_BYTES = 1 << 20;

    private final @Nullable BytesOf<T> held;
    private transient long batchBytes;

    /** If the bytes that a record holds are known, a batch of large records is flushed before it is full. */
    BatchOperator(InferenceFunction<T, R> function, ModelSettings settings, @Nullable BytesOf<T> held) {
        super(function, settings.options().batchSize(), settings.batchWait());
        this.held = held;
    }

    @Override
    protected boolean mayJoin(T record, List<T> batch) {
        batchBytes = (batch.size() == 1 ? 0 : batchBytes) + sizeBytes(batch.get(batch.size() - 1));
        return batchBytes + sizeBytes(record) <= MAX_BATCH_BYTES;
    }

    private int sizeBytes(T record) {
        byte[] bytes = held == null ? null : held.from(record);
        return bytes == null ? 0 : bytes.length;
    }

    @Override
    protected List<List<Prediction<T, R>>> answer(List<T> records, long[] timestampsMs) {
        return userFunction.mapAll(records).stream().map(List::of).toList();
    }
}

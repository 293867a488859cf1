package io.millrace.operators;

import io.millrace.operators.internal.flink.BatchingOperator;
import java.util.List;

/** Batches records for the function, so that they share runs of the model. */
final class BatchOperator<T, R> extends BatchingOperator<T, Prediction<T, R>, InferenceFunction<T, R>> {
    private static final long serialVersionUID = 1L;

    BatchOperator(InferenceFunction<T, R> function, ModelSettings settings) {
        super(function, settings.options().batchSize(), settings.batchWait());
    }

    @Override
    protected List<List<Prediction<T, R>>> answer(List<T> records, long[] timestampsMs) {
        return userFunction.mapAll(records).stream().map(List::of).toList();
    }
}

package io.millrace.operators.internal;

import io.millrace.engine.task.Outcome;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.Task;
import io.millrace.operators.BytesOf;
import io.millrace.operators.Prediction;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Runs a task in one subtask, on the current version of its model, and records the metrics. */
public final class SlotPredictor<R> implements AutoCloseable {
    private final RecordMetrics metrics;
    private final ModelVersions<Predictor<R>> versions;

    public SlotPredictor(ModelHandle handle, Task<R> task, Slot slot) {
        metrics = new RecordMetrics(slot.metrics());
        versions = new ModelVersions<>(handle, slot, (context, leases) -> Predictor.open(task, context, leases));
    }

    /** One prediction for each record, in order, all from the same version of the model. */
    public <T> List<Prediction<T, R>> predict(List<T> records, BytesOf<T> bytes) {
        return predictFrom(records, new RecordInput.Bytes<>(bytes));
    }

    /** The same, for records in any form. */
    public <T> List<Prediction<T, R>> predictFrom(List<T> records, RecordInput<T> input) {
        try (ModelVersions<Predictor<R>>.Pin pin = versions.pin()) {
            Predictor<R> predictor = pin.current().instance();
            Iterator<T> inOrder = records.iterator();
            List<Prediction<T, R>> predictions = new ArrayList<>();
            for (Outcome<R> outcome : input.predict(predictor, records)) {
                metrics.record(outcome);
                predictions.add(
                        new Prediction<>(inOrder.next(), predictor.modelId(), outcome.answer(), outcome.failure()));
            }
            return predictions;
        }
    }

    @Override
    public void close() {
        versions.close();
    }
}

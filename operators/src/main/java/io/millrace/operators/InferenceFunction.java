package io.millrace.operators;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.task.Task;
import io.millrace.operators.internal.ModelHandle;
import io.millrace.operators.internal.RecordInput;
import io.millrace.operators.internal.Slot;
import io.millrace.operators.internal.SlotPredictor;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.jspecify.annotations.Nullable;

/**
 * The rich map function of every task; {@link Inference} makes it. It leases its engines in {@code open} and gives them
 * back in {@code close}. A bad record is emitted as a failure, and a fault of the model or the machine fails the
 * job.
 */
public final class InferenceFunction<T, R> extends RichMapFunction<T, Prediction<T, R>>
        implements ResultTypeQueryable<Prediction<T, R>> {
    private static final long serialVersionUID = 1L;

    private final ModelHandle handle;
    private final Task<R> task;
    private final RecordInput<T> input;
    private final TypeInformation<Prediction<T, R>> type;
    private transient @Nullable SlotPredictor<R> predictor;

    InferenceFunction(ModelHandle handle, Task<R> task, RecordInput<T> input, TypeInformation<Prediction<T, R>> type) {
        this.handle = handle;
        this.task = task;
        this.input = input;
        this.type = type;
    }

    @Override
    public void open(OpenContext context) {
        predictor = new SlotPredictor<>(handle, task, Slot.of(getRuntimeContext()));
    }

    @Override
    public Prediction<T, R> map(T record) {
        return mapAll(Collections.singletonList(record)).get(0);
    }

    List<Prediction<T, R>> mapAll(List<T> records) {
        return requireNonNull(predictor).predictFrom(records, input);
    }

    @Override
    public void close() {
        if (predictor != null) {
            predictor.close();
        }
    }

    @Override
    public TypeInformation<Prediction<T, R>> getProducedType() {
        return type;
    }
}

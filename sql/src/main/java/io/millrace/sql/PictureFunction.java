package io.millrace.sql;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Internal;
import io.millrace.engine.task.Task;
import io.millrace.operators.Prediction;
import io.millrace.operators.internal.ModelHandle;
import io.millrace.operators.internal.Slot;
import io.millrace.operators.internal.SlotPredictor;
import java.util.Collection;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.PredictFunction;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Gives exactly one row for each picture, because a prediction with no rows would drop its input. It is public for the
 * code that Flink generates.
 *
 * @hidden
 */
@Internal
public final class PictureFunction extends PredictFunction {
    private static final long serialVersionUID = 1L;

    private final ModelHandle handle;
    private final Task<?> task;
    private final List<String> entries;
    private final RowType output;
    private final Slot.Share share;
    private transient @Nullable SlotPredictor<?> predictor;

    PictureFunction(ModelHandle handle, Task<?> task, List<String> entries, RowType output, Slot.Share share) {
        this.handle = handle;
        this.task = task;
        this.entries = entries;
        this.output = output;
        this.share = share;
    }

    @Override
    public void open(FunctionContext context) {
        predictor = new SlotPredictor<>(handle, task, slotOf(context, share));
    }

    static Slot slotOf(FunctionContext context, Slot.Share share) {
        return new Slot(
                context.getTaskInfo(),
                context.getMetricGroup(),
                context::getCachedFile,
                context::getExternalResourceInfos,
                share);
    }

    @Override
    public Collection<RowData> predict(RowData input) {
        try {
            Prediction<RowData, ?> prediction = requireNonNull(predictor)
                    .predict(List.of(input), row -> row.isNullAt(0) ? null : row.getBinary(0))
                    .get(0);
            return List.of(Columns.row(prediction, entries, output));
        } catch (RuntimeException e) {
            // Flink puts this row into the message of the exception that it throws next.
            ((GenericRowData) input).setField(0, null);
            throw e;
        }
    }

    @Override
    public void close() {
        if (predictor != null) {
            predictor.close();
        }
    }
}

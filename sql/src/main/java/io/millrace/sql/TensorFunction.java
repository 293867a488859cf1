package io.millrace.sql;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Internal;
import io.millrace.engine.RecordException;
import io.millrace.engine.task.fields.FieldsTask;
import io.millrace.engine.task.fields.Outputs;
import io.millrace.operators.Prediction;
import io.millrace.operators.internal.ModelHandle;
import io.millrace.operators.internal.RecordInput;
import io.millrace.operators.internal.Slot;
import io.millrace.operators.internal.SlotPredictor;
import java.util.Collection;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.PredictFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Gives exactly one row of a model's outputs for each row of columns. It is public for the code that Flink generates.
 *
 * @hidden
 */
@Internal
public final class TensorFunction extends PredictFunction implements SpecializedFunction {
    private static final long serialVersionUID = 1L;

    private final ModelHandle handle;
    private final FieldsTask task;
    private final RowType input;
    private final RowType output;
    private final Slot.Share share;
    private List<LogicalType> argumentTypes;
    private transient @Nullable SlotPredictor<Outputs> predictor;

    TensorFunction(ModelHandle handle, FieldsTask task, RowType input, RowType output, Slot.Share share) {
        this.handle = handle;
        this.task = task;
        this.input = input;
        this.output = output;
        this.share = share;
        this.argumentTypes = List.copyOf(input.getChildren());
    }

    /** Learns the table's types. Flink lets a column be narrower than the {@code INPUT} says, and does not cast it. */
    @Override
    public UserDefinedFunction specialize(SpecializedContext context) {
        TensorFunction function = new TensorFunction(handle, task, input, output, share);
        function.argumentTypes = context.getCallContext().getArgumentDataTypes().stream()
                .map(DataType::getLogicalType)
                .toList();
        return function;
    }

    @Override
    public void open(FunctionContext context) {
        predictor = new SlotPredictor<>(handle, task, PictureFunction.slotOf(context, share));
    }

    @Override
    public Collection<RowData> predict(RowData arguments) {
        try {
            RecordInput<RowData> fields =
                    new RecordInput.Fields<>(row -> InputColumns.fields(row, argumentTypes, input));
            return List.of(row(requireNonNull(predictor)
                    .predictFrom(List.of(arguments), fields)
                    .get(0)));
        } catch (RuntimeException e) {
            // Flink puts this row into the message of the exception that it throws next.
            for (int i = 0; i < arguments.getArity(); i++) {
                ((GenericRowData) arguments).setField(i, null);
            }
            throw e;
        }
    }

    @Override
    public void close() {
        if (predictor != null) {
            predictor.close();
        }
    }

    private RowData row(Prediction<RowData, Outputs> prediction) {
        try {
            return OutputColumns.row(prediction, output);
        } catch (RecordException e) {
            return OutputColumns.row(
                    new Prediction<>(prediction.record(), prediction.model(), null, e.failure()), output);
        }
    }
}

package io.millrace.engine.task.fields;

import io.millrace.engine.Internal;
import io.millrace.engine.Model;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Any model on a record's fields. Each input is filled from the field of its name, unless {@link Builder#input} says
 * otherwise. A record is a JSON object in UTF-8, or a map of numbers, booleans, text, lists, arrays and maps.
 *
 * <pre>{@code
 * FieldsTask task = FieldsTask.builder().input("X", "amount", "/customer/age").build();
 * try (Predictor<Outputs> scorer = Predictor.open(task, Model.read("fraud.onnx"))) {
 *     Outputs outputs = scorer.predictFields(Map.of("amount", 250, "customer", Map.of("age", 41)));
 * }
 * }</pre>
 */
public final class FieldsTask implements Task<Outputs> {
    private static final long serialVersionUID = 1L;
    private static final int MAX_EXAMPLE_VALUES = 256;

    private final Map<String, List<String>> fieldsByInput;
    private final boolean nullAsNan;

    private FieldsTask(Builder builder) {
        fieldsByInput = new LinkedHashMap<>(builder.fieldsByInput);
        nullAsNan = builder.nullAsNan;
    }

    public static Builder builder() {
        return new Builder();
    }

    /**
     * A record of zeros and empty strings that has the shape of a model's inputs. Empty if it would be too long to read.
     *
     * @hidden
     */
    @Internal
    public static Optional<Map<String, Object>> exampleRecord(Model model) {
        Map<String, Object> record = new LinkedHashMap<>();
        for (InputFields fields : builder().build().inputs(model)) {
            TensorSpec input = fields.input();
            long[] shape = fields.itemShape();
            if (DataType.UINT8.sizeBytes(shape) > MAX_EXAMPLE_VALUES) {
                return Optional.empty();
            }
            boolean scalar = input.rank() < 2 || input.shape()[input.rank() - 1] == 1;
            int from = scalar && Arrays.stream(shape).allMatch(length -> length == 1)
                    ? shape.length
                    : shape.length > 1 && shape[0] == 1 ? 1 : 0;
            Tensor zeros = Tensor.zeros(input.type(), Arrays.copyOfRange(shape, from, shape.length));
            record.put(input.name(), new Output(input.name(), zeros, List.of()).value());
        }
        return Optional.of(record);
    }

    @Override
    public Class<Outputs> answerType() {
        return Outputs.class;
    }

    @Override
    public Handler<Outputs> open(TaskContext context) {
        return new TensorFiller(context, inputs(context.model()), nullAsNan);
    }

    /**
     * The fields of each of the model's inputs, or a {@link ModelException} if they cannot fill them.
     *
     * @hidden
     */
    @Internal
    public List<InputFields> inputs(Model model) {
        for (String name : fieldsByInput.keySet()) {
            if (model.inputs().stream().noneMatch(input -> input.name().equals(name))) {
                throw model.refusal(
                        "tensor.inputs names the input '" + name + "', but the model has " + model.inputs());
            }
        }
        return model.inputs().stream().map(input -> fieldsOf(input, model)).toList();
    }

    private InputFields fieldsOf(TensorSpec input, Model model) {
        List<String> fields = fieldsByInput.get(input.name());
        if (fields == null) {
            return new InputFields(input, List.of(FieldPath.named(input.name())));
        }
        InputFields row =
                new InputFields(input, fields.stream().map(FieldPath::parse).toList());
        if (fields.size() > DataType.UINT8.sizeBytes(row.itemShape())
                && input.rank() >= 0
                && !row.takesRow(fields.size())
                && Arrays.stream(input.shape()).skip(1).allMatch(length -> length >= 0)) {
            throw model.refusal("tensor.inputs names " + fields.size() + " fields, which are too many for " + input);
        }
        return row;
    }

    /** The settings of a {@link FieldsTask}. */
    public static final class Builder {
        private final Map<String, List<String>> fieldsByInput = new LinkedHashMap<>();
        private boolean nullAsNan;

        private Builder() {}

        /** Fills an input from another field, or with one row of several. A field is a name or a JSON pointer. */
        public Builder input(String input, String... fields) {
            if (fields.length == 0) {
                throw new IllegalArgumentException("the input '" + input + "' needs at least one field");
            }
            fieldsByInput.put(input, List.of(fields));
            return this;
        }

        /** Whether null is NaN for a floating-point input. By default its record fails. */
        public Builder nullAsNan(boolean enabled) {
            nullAsNan = enabled;
            return this;
        }

        public FieldsTask build() {
            return new FieldsTask(this);
        }
    }
}

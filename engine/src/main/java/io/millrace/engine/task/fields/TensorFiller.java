package io.millrace.engine.task.fields;

import io.millrace.engine.Engine;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.onnx.ContainerOutputs;
import io.millrace.engine.task.FieldsHandler;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Fills a model's inputs from a record's fields, and names its outputs. */
final class TensorFiller implements FieldsHandler<Outputs> {
    private final Engine engine;
    private final List<InputFields> inputs;
    private final Map<String, List<String>> keys = new HashMap<>();
    private final FieldTree tree;
    private final JsonFields json;
    private final boolean nullAsNan;
    private final long maxBytes;

    TensorFiller(TaskContext context, List<InputFields> inputs, boolean nullAsNan) {
        Model model = context.model();
        model.outputs()
                .forEach(output -> keys.put(output.name(), ContainerOutputs.keys(model.metadata(), output.name())));
        this.engine = context.load(model);
        this.inputs = inputs;
        this.tree = FieldTree.of(
                inputs.stream().flatMap(input -> input.fields().stream()).toList());
        this.json = new JsonFields(context.limits());
        this.nullAsNan = nullAsNan;
        // A tensor is on the heap up to three times while it grows and joins its row.
        this.maxBytes =
                Math.min(context.limits().maxTensorBytes(), Runtime.getRuntime().maxMemory() / 8);
    }

    @Override
    public Step<Outputs> prepare(byte[] record) {
        List<FieldValues> values = emptyValues();
        json.read(record, tree, values);
        return run(values);
    }

    @Override
    public Step<Outputs> prepareFields(Map<String, ?> fields) {
        List<FieldValues> values = emptyValues();
        JavaFields.read(fields, tree, values);
        return run(values);
    }

    private List<FieldValues> emptyValues() {
        FieldValues.Budget budget = new FieldValues.Budget(maxBytes);
        List<FieldValues> values = new ArrayList<>();
        for (InputFields input : inputs) {
            for (FieldPath field : input.fields()) {
                values.add(new FieldValues(field.text(), input.input().type(), nullAsNan, budget));
            }
        }
        return values;
    }

    private Step<Outputs> run(List<FieldValues> values) {
        Map<String, Tensor> tensors = new LinkedHashMap<>();
        boolean batchAdded = false;
        int taken = 0;
        for (InputFields input : inputs) {
            int count = input.fields().size();
            InputFields.Filled filled = input.fill(values.subList(taken, taken + count));
            tensors.put(input.input().name(), filled.tensor());
            batchAdded |= filled.batchAdded();
            taken += count;
        }
        boolean dropBatch = batchAdded;
        return Step.run(engine, tensors, outputs -> named(outputs, dropBatch));
    }

    private Outputs named(Map<String, Tensor> tensors, boolean dropBatch) {
        List<Output> outputs = new ArrayList<>();
        long sizeBytes = 0;
        for (Map.Entry<String, Tensor> output : tensors.entrySet()) {
            Tensor tensor = output.getValue();
            sizeBytes += tensor.sizeBytes();
            if (dropBatch && tensor.rank() > 0 && tensor.length(0) == 1) {
                tensor = tensor.reshape(Arrays.copyOfRange(tensor.shape(), 1, tensor.rank()));
            }
            outputs.add(new Output(output.getKey(), tensor, keys.getOrDefault(output.getKey(), List.of())));
        }
        if (sizeBytes > maxBytes) {
            throw new RecordException(
                    FailureKind.TOO_LARGE, "the outputs have " + sizeBytes + " bytes; the limit is " + maxBytes);
        }
        return new Outputs(outputs);
    }
}

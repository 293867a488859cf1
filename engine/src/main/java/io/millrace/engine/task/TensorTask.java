package io.millrace.engine.task;

import io.millrace.engine.Engine;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import io.millrace.engine.tensor.Npz;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.Tensors;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Any model, with no interpretation: {@code .npy} or {@code .npz} in, and every output by name out. */
public final class TensorTask implements Task<Tensors> {
    private static final long serialVersionUID = 1L;

    @Override
    public Class<Tensors> answerType() {
        return Tensors.class;
    }

    @Override
    public Handler<Tensors> open(TaskContext context) {
        Engine engine = context.load(context.model());
        // The inputs are on the heap twice while they are widened.
        Limits limits = context.limits()
                .withMaxTensorBytes(Math.min(
                        context.limits().maxTensorBytes(), Runtime.getRuntime().maxMemory() / 4));
        int widestBits = engine.inputs().stream()
                .mapToInt(input -> input.type().bits())
                .max()
                .orElse(0);
        return record -> {
            Map<String, Tensor> inputs = Npz.read(record, limits);
            // The engine widens narrow arrays, and outputs of dynamic size grow with the inputs.
            check("in the model's types, the arrays", inputs, tensor -> (long) tensor.count() * widestBits / 8, limits);
            return Step.run(
                    engine, inputs, outputs -> Tensors.of(check("the outputs", outputs, Tensor::sizeBytes, limits)));
        };
    }

    private static Map<String, Tensor> check(
            String what, Map<String, Tensor> tensors, ToLongFunction<Tensor> size, Limits limits) {
        long sizeBytes = tensors.values().stream().mapToLong(size).sum();
        if (sizeBytes > limits.maxTensorBytes()) {
            throw new RecordException(
                    FailureKind.TOO_LARGE,
                    what + " have " + sizeBytes + " bytes; the limit is " + limits.maxTensorBytes());
        }
        return tensors;
    }
}

package io.millrace.engine;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Fits the tensors that a caller gives to the inputs that a model has. */
record Signature(List<TensorSpec> inputs) {
    Map<String, Tensor> fit(Map<String, Tensor> given) {
        if (inputs.size() == 1 && given.size() == 1) {
            return Map.of(
                    inputs.get(0).name(),
                    fit(inputs.get(0), given.values().iterator().next()));
        }
        Map<String, Tensor> fitted = new LinkedHashMap<>();
        for (TensorSpec input : inputs) {
            Tensor tensor = given.get(input.name());
            if (tensor != null) {
                fitted.put(input.name(), fit(input, tensor));
            }
        }
        if (fitted.size() < Math.max(inputs.size(), given.size())) {
            throw new RecordException(
                    FailureKind.BAD_SHAPE,
                    "the model takes " + inputs + ", but the arrays are named "
                            + given.keySet().stream().limit(16).toList());
        }
        return fitted;
    }

    /** The tensors under the model's names, if their number and shapes fit it. Their types are left as they are. */
    Optional<Map<String, Tensor>> matchShapes(Map<String, Tensor> given) {
        Map<String, Tensor> named = inputs.size() == 1 && given.size() == 1
                ? Map.of(inputs.get(0).name(), given.values().iterator().next())
                : given;
        for (TensorSpec input : inputs) {
            Tensor tensor = named.get(input.name());
            if (tensor == null || !input.accepts(tensor.shape()) || !agreeOnStrings(input, tensor)) {
                return Optional.empty();
            }
        }
        return Optional.of(named);
    }

    private static boolean agreeOnStrings(TensorSpec input, Tensor tensor) {
        return (input.type() == DataType.STRING) == (tensor.type() == DataType.STRING);
    }

    /** A change of width is safe. Integers for floats are not: they are mostly pixels that were never scaled. */
    private static Tensor fit(TensorSpec input, Tensor tensor) {
        if (input.accepts(tensor.shape())
                && agreeOnStrings(input, tensor)
                && input.type().isFloating() == tensor.type().isFloating()) {
            Tensor cast = tensor.cast(input.type());
            if (input.type() == tensor.type()
                    || input.type().isFloating()
                    || IntStream.range(0, cast.count()).allMatch(i -> cast.getLong(i) == tensor.getLong(i))) {
                return cast;
            }
        }
        throw new RecordException(FailureKind.BAD_SHAPE, "the model takes " + input + ", not " + tensor);
    }
}

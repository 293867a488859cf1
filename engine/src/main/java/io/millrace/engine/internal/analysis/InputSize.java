package io.millrace.engine.internal.analysis;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What the shapes in a run follow from.
 *
 * @param shapes each input's shape, in the model's order
 * @param values the small inputs that the graph uses as a shape, a length or a scale
 */
record InputSize(List<List<Long>> shapes, Map<String, Tensor> values) {
    private static final int MAX_VALUES = 8;

    static InputSize of(List<TensorSpec> inputs, Map<String, Tensor> given, Set<String> sizeOperands) {
        List<List<Long>> shapes = new ArrayList<>(inputs.size());
        Map<String, Tensor> values = new HashMap<>();
        for (TensorSpec input : inputs) {
            Tensor tensor = requireNonNull(given.get(input.name()));
            List<Long> shape = new ArrayList<>(tensor.rank());
            for (long length : tensor.shape()) {
                shape.add(length);
            }
            shapes.add(shape);
            if (sizeOperands.contains(input.name()) && couldBeShape(tensor.shape())) {
                values.put(input.name(), tensor.cast(input.type()));
            }
        }
        return new InputSize(shapes, values);
    }

    static boolean couldBeShape(long[] shape) {
        return DataType.UINT8.sizeBytes(shape) <= MAX_VALUES;
    }

    long[] shape(int input) {
        return shapes.get(input).stream().mapToLong(Long::longValue).toArray();
    }

    /** Whether no length or value of the other is larger. */
    boolean covers(InputSize other) {
        for (int i = 0; i < shapes.size(); i++) {
            List<Long> own = shapes.get(i);
            List<Long> others = other.shapes.get(i);
            if (own.size() != others.size()) {
                return false;
            }
            for (int axis = 0; axis < own.size(); axis++) {
                if (own.get(axis) < others.get(axis)) {
                    return false;
                }
            }
        }
        for (Map.Entry<String, Tensor> value : other.values.entrySet()) {
            Tensor own = values.get(value.getKey());
            if (own == null || !covers(own, value.getValue())) {
                return false;
            }
        }
        return true;
    }

    /** With the dynamic axes and the integer values at the next power of two. */
    InputSize roundedUp(List<TensorSpec> inputs) {
        List<List<Long>> longer = new ArrayList<>();
        for (int i = 0; i < shapes.size(); i++) {
            long[] declared = inputs.get(i).shape();
            long[] shape = shape(i);
            for (int axis = 0;
                    axis < declared.length && !values.containsKey(inputs.get(i).name());
                    axis++) {
                shape[axis] = declared[axis] < 0 ? roundedUp(shape[axis]) : shape[axis];
            }
            longer.add(Arrays.stream(shape).boxed().toList());
        }
        Map<String, Tensor> larger = new HashMap<>(values);
        larger.replaceAll((name, value) -> value.type().isFloating()
                ? value
                : Tensor.of(
                                Arrays.stream(value.longs())
                                        .map(InputSize::roundedUp)
                                        .toArray(),
                                value.shape())
                        .cast(value.type()));
        return new InputSize(longer, larger);
    }

    private static long roundedUp(long length) {
        return length <= 1 ? length : 2 * Long.highestOneBit(length - 1);
    }

    private static boolean covers(Tensor own, Tensor other) {
        return own.count() == other.count()
                && IntStream.range(0, own.count())
                        .allMatch(i -> other.getDouble(i) == own.getDouble(i)
                                || (other.getDouble(i) >= 0 && other.getDouble(i) < own.getDouble(i)));
    }
}

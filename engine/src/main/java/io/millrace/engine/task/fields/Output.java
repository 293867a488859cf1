package io.millrace.engine.task.fields;

import io.millrace.engine.tensor.Tensor;
import java.math.BigInteger;
import java.util.AbstractList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One output of a model, for one record.
 *
 * @param tensor without its batch axis, if the record had none
 * @param keys the class labels along the last axis, if the model gives a map (ONNX's {@code ZipMap}); otherwise empty
 */
public record Output(String name, Tensor tensor, List<String> keys) {
    /** The output as a number, boolean or string; as nested lists of those; or with maps in place of the innermost lists. */
    public Object value() {
        return value(tensor.shape(), 0, 0);
    }

    /** The part at an index among all the parts of its depth. Lists are views, so a large tensor is not copied. */
    private Object value(long[] shape, int axis, int index) {
        if (axis == shape.length) {
            return element(index);
        }
        int length = (int) shape[axis];
        if (axis == shape.length - 1 && !keys.isEmpty() && keys.size() == length) {
            Map<String, Object> map = new LinkedHashMap<>();
            for (int i = 0; i < length; i++) {
                map.put(keys.get(i), element(index * length + i));
            }
            return map;
        }
        return new AbstractList<Object>() {
            @Override
            public Object get(int i) {
                return value(shape, axis + 1, index * length + Objects.checkIndex(i, length));
            }

            @Override
            public int size() {
                return length;
            }
        };
    }

    private Object element(int index) {
        return switch (tensor.type()) {
            case STRING -> tensor.strings().get(index);
            case BOOL -> tensor.getLong(index) != 0;
            case FLOAT64 -> tensor.getDouble(index);
            case FLOAT32, FLOAT16, BFLOAT16 -> (float) tensor.getDouble(index);
            case UINT64 -> new BigInteger(Long.toUnsignedString(tensor.getLong(index)));
            default -> tensor.getLong(index);
        };
    }
}

package io.millrace.engine.task.fields;

import io.millrace.engine.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A model's outputs for one record, in the model's order. A name or key that is not there is an {@link IllegalArgumentException}. */
public record Outputs(List<Output> all) {
    public Output get(String name) {
        for (Output output : all) {
            if (output.name().equals(name)) {
                return output;
            }
        }
        throw new IllegalArgumentException("there is no output '" + name + "', only " + asMap().keySet());
    }

    /** The value of an output that is one number. */
    public double number(String name) {
        return single(name).getDouble(0);
    }

    /** The number under a key of an output that is one map, such as a class's probability. */
    public double number(String name, String key) {
        if (get(name).value() instanceof Map<?, ?> map && map.get(key) instanceof Number number) {
            return number.doubleValue();
        }
        throw new IllegalArgumentException("the output '" + name + "' is not one map with the key '" + key
                + "'; its keys are " + get(name).keys());
    }

    /** The value of an output that is one string, such as a label. */
    public String text(String name) {
        return single(name).strings().get(0);
    }

    /** Each output's {@link Output#value}, by name. */
    public Map<String, Object> asMap() {
        Map<String, Object> values = new LinkedHashMap<>();
        all.forEach(output -> values.put(output.name(), output.value()));
        return values;
    }

    private Tensor single(String name) {
        Tensor tensor = get(name).tensor();
        if (tensor.count() != 1) {
            throw new IllegalArgumentException("the output '" + name + "' is " + tensor + ", not one value");
        }
        return tensor;
    }
}

package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.tensor.DataType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One node, as its rule sees it. Whatever a rule throws gets the node's operator and name put before it. */
record NodeContext(Wire.NodeDef node, ImportScope scope) {
    /** No attribute that counts or measures something may be larger. */
    private static final int MAX_COUNT = 65_536;

    Attributes attributes() {
        return new Attributes(node);
    }

    /** Whether the node's operator is one of these, which are given with spaces between. */
    boolean is(String ops) {
        return List.of(ops.split(" ")).contains(node.getOp());
    }

    List<Edge> edges() {
        return scope.routine().body().inputs(node);
    }

    int count() {
        return edges().size();
    }

    Operand operand(int index) {
        return scope.get(scope.routine().body().input(node, index));
    }

    /** An input in its own type, for a rule that only moves or casts it. */
    Value raw(int index) {
        return tensor(operand(index));
    }

    /** An input as {@code float32}, {@code int64} or {@code bool}. */
    Value input(int index) {
        return scope.ops().widened(raw(index));
    }

    List<Value> inputs(int from, int to) {
        return IntStream.range(from, to).mapToObj(this::input).toList();
    }

    Value reals(int index) {
        return scope.ops().cast(raw(index), DataType.FLOAT32);
    }

    /** An input that must be a constant. */
    long[] constants(int index) {
        return input(index).constant().longs();
    }

    long constant(int index) {
        return constants(index)[0];
    }

    TensorList list(int index) {
        if (operand(index) instanceof TensorList items) {
            return items;
        }
        throw new ModelException("its input " + index + " is not a list");
    }

    /** The node that computes an input. */
    NodeContext source(int index) {
        return new NodeContext(scope.routine().regions().source(node, index), scope);
    }

    /** An attribute that counts something, such as outputs. */
    int positive(String key) {
        return (int) positive(key, attributes().integer(key, 0))[0];
    }

    /** Checks sizes and steps, some of which the runtime would divide by. */
    long[] positive(String what, long... values) {
        if (LongStream.of(values).anyMatch(value -> value < 1 || value > MAX_COUNT)) {
            throw new ModelException("its '" + what + "' must be from 1 to " + MAX_COUNT);
        }
        return values;
    }

    /** Refuses a use of the operator that shows only in its inputs. */
    void require(boolean supported, String otherwise) {
        if (!supported) {
            throw new ModelException("not supported: " + otherwise);
        }
    }

    static Value tensor(Operand operand) {
        if (operand instanceof Value value) {
            return value;
        }
        throw new ModelException("a list or a complex tensor stands where real numbers are needed");
    }
}

package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.RuleContext;
import io.millrace.engine.tensor.DataType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One node as its rule sees it. {@link ImportScope} adds the node's operator and name to any error from the rule. */
final class NodeContext extends TensorOps implements RuleContext {
    /** The limit for attributes that are counts, sizes or strides. */
    private static final int MAX_COUNT = 65_536;

    private final Wire.NodeDef node;
    private final ImportScope scope;

    NodeContext(Wire.NodeDef node, ImportScope scope) {
        this(node, scope, scope.ops());
    }

    private NodeContext(Wire.NodeDef node, ImportScope scope, TensorOps target) {
        super(target.emitter());
        this.node = node;
        this.scope = scope;
    }

    /** The same node, for a rule that adds its operators to a branch or a loop body. */
    NodeContext inside(TensorOps subgraph) {
        return new NodeContext(node, scope, subgraph);
    }

    Wire.NodeDef definition() {
        return node;
    }

    ImportScope scope() {
        return scope;
    }

    Attributes attributes() {
        return new Attributes(node);
    }

    /** Whether the node's operator is one of these, which are given with spaces between. */
    boolean is(String ops) {
        return List.of(ops.split(" ")).contains(node.getOp());
    }

    List<Edge> edges() {
        return scope.function().body().inputs(node);
    }

    int inputCount() {
        return edges().size();
    }

    Operand operand(int index) {
        return scope.get(scope.function().body().input(node, index));
    }

    /** An input that is not widened to its compute type, for a rule that only moves or casts it. */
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

    Value floats(int index) {
        return scope.ops().cast(raw(index), DataType.FLOAT32);
    }

    /** An input that must be a constant. */
    long[] constants(int index) {
        Value value = input(index);
        refuseIf(!value.isConstant(), "an input " + index + " that is not constant");
        return value.constant().longs();
    }

    long constant(int index) {
        return constants(index)[0];
    }

    TensorList list(int index) {
        if (operand(index).available() instanceof TensorList list) {
            return list;
        }
        throw new ModelException("its input " + index + " is not a list");
    }

    /** The node that computes an input. */
    NodeContext source(int index) {
        return new NodeContext(scope.function().regions().source(node, index), scope);
    }

    /** An attribute that counts something, such as outputs. */
    int positive(String key) {
        return (int) positive(key, attributes().integer(key, 0))[0];
    }

    /** Checks that sizes and strides are positive, because the runtime would divide by some of them. */
    long[] positive(String what, long... values) {
        if (LongStream.of(values).anyMatch(value -> value < 1 || value > MAX_COUNT)) {
            throw new ModelException("its '" + what + "' must be from 1 to " + MAX_COUNT);
        }
        return values;
    }

    static Value tensor(Operand operand) {
        if (operand.available() instanceof Value value) {
            return value;
        }
        throw new ModelException("a list or a complex tensor stands where real numbers are needed");
    }
}

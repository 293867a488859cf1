package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.Limits;
import io.millrace.engine.internal.graph.Attribute;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Adds ONNX nodes to one graph or subgraph. It applies the pending transposes of a node's inputs and infers the types
 * and shapes of its outputs. A node whose outputs are constant is folded, and not added.
 */
final class Emitter {
    /** Integer tensors up to this size may be shapes, axes or paddings. */
    static final int SMALL_ELEMENTS = 128;

    /** These only move the elements of their first input, so they can be evaluated on a partly known shape vector. */
    private static final Set<String> MOVES = Set.of("Slice", "Gather", "Reshape", "Squeeze", "Unsqueeze", "Split");

    private record TransposeKey(String name, List<Integer> order) {}

    private final GraphBuilder root;
    private final GraphBuilder builder;
    private final NodeProbe probe;
    private final IdentityHashMap<Tensor, String> constants;
    private final Map<TransposeKey, Value> transposed = new HashMap<>();

    Emitter(GraphBuilder root, Limits limits) {
        this(root, root, new NodeProbe(limits), new IdentityHashMap<>());
    }

    private Emitter(
            GraphBuilder root, GraphBuilder builder, NodeProbe probe, IdentityHashMap<Tensor, String> constants) {
        this.root = root;
        this.builder = builder;
        this.probe = probe;
        this.constants = constants;
    }

    Emitter subgraph() {
        return new Emitter(root, builder.subgraph(), probe, constants);
    }

    /** For nodes whose shapes cannot be inferred in isolation: those with subgraphs or sequences. */
    GraphBuilder builder() {
        return builder;
    }

    /** Names the next nodes after a TensorFlow node. Its exact name is reserved for its output. */
    void scope(String name) {
        root.scope(name).reserve(name);
        builder.scope(name);
    }

    /** The name of a value in the graph, with its pending transpose applied. */
    String name(Value value) {
        return value.isConstant()
                ? constants.computeIfAbsent(value.constant(), root::constant)
                : contiguous(value).name();
    }

    /** The same tensor with its pending transpose applied, by a {@code Reshape} where that is enough. */
    Value contiguous(Value value) {
        if (value.isContiguous()) {
            return value;
        }
        int[] order = value.order();
        TransposeKey key =
                new TransposeKey(value.name(), Arrays.stream(order).boxed().toList());
        Value contiguous = transposed.get(key);
        if (contiguous == null) {
            long[] shape = value.shape();
            boolean onlyBatchFree =
                    IntStream.range(0, shape.length).allMatch(i -> shape[i] > 0 || (i == 0 && order[i] == 0));
            String name = keepsElementOrder(value) && onlyBatchFree
                    ? builder.add(
                            "Reshape",
                            value.name(),
                            name(Value.ints(Arrays.stream(shape)
                                    .map(n -> Math.max(n, 0))
                                    .toArray())))
                    : builder.node("Transpose", value.name())
                            .with("perm", order)
                            .output();
            contiguous = Value.named(name, value.type(), shape);
            transposed.put(key, contiguous);
        }
        return contiguous;
    }

    /** Whether the pending transpose moves only axes of length one, and so no data. */
    static boolean keepsElementOrder(Value value) {
        int[] positions = IntStream.range(0, value.rank())
                .filter(axis -> value.length(axis) != 1)
                .map(value::storedAxis)
                .toArray();
        return IntStream.range(1, positions.length).allMatch(i -> positions[i - 1] < positions[i]);
    }

    Value add(String op, Value... inputs) {
        return node(op, inputs).value();
    }

    Draft node(String op, Value... inputs) {
        return node(op, List.of(inputs));
    }

    Draft node(String op, List<Value> inputs) {
        return new Draft(op, inputs.stream().map(this::contiguous).toList());
    }

    /** A node under construction. */
    final class Draft {
        private final String op;
        private final List<Value> inputs;
        private final Map<String, Attribute> attributes = new HashMap<>();

        private Draft(String op, List<Value> inputs) {
            this.op = op;
            this.inputs = inputs;
        }

        Draft with(String key, Object value) {
            attributes.put(key, Attribute.of(value));
            return this;
        }

        Value value() {
            return values(1).get(0);
        }

        List<Value> values(int count) {
            List<TensorSpec> specs = probe.specs(op, attributes, inputs, count);
            boolean constant =
                    inputs.stream().allMatch(input -> input.isConstant() || input.type() == DataType.UNDEFINED);
            Optional<List<Tensor>> contents =
                    constant || movesKnownElements() ? probe.contents(op, attributes, inputs, specs) : Optional.empty();
            if (constant && contents.isPresent()) {
                return contents.get().stream().map(Value::of).toList();
            }
            GraphBuilder.Draft node =
                    builder.node(op, inputs.stream().map(Emitter.this::name).toList());
            attributes.forEach(node::with);
            List<Value> values = new ArrayList<>();
            for (String name : node.outputs(count)) {
                int index = values.size();
                Value value = Value.of(name, specs.get(index));
                values.add(contents.map(known -> value.withElements(known.get(index)))
                        .orElse(value));
            }
            return values;
        }

        private boolean movesKnownElements() {
            int data = op.equals("Concat") ? inputs.size() : MOVES.contains(op) ? 1 : 0;
            return inputs.stream().limit(data).anyMatch(Value::isPartlyKnown)
                    && inputs.stream().limit(data).allMatch(Value::isShapeLike)
                    && inputs.stream().skip(data).allMatch(Value::isConstant);
        }
    }
}

package io.millrace.engine.internal.graph;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a graph one node at a time. Values are known by their names, which the builder keeps unique.
 *
 * <pre>{@code
 * String scaled = builder.add("Mul", x, builder.scalar(0.5f));
 * String joined = builder.node("Concat", x, scaled).with("axis", 1).output();
 * }</pre>
 */
public final class GraphBuilder implements OnnxOps {
    private final @Nullable GraphBuilder outer;
    private final Set<String> taken;
    private final Map<String, Integer> suffixes;
    private final List<TensorSpec> inputs = new ArrayList<>();
    private final List<TensorSpec> outputs = new ArrayList<>();
    private final Map<String, Tensor> constants = new LinkedHashMap<>();
    private final List<Node> nodes = new ArrayList<>();
    private Opsets opsets;
    private String scope = "value";

    public GraphBuilder(Opsets opsets) {
        this(opsets, null);
    }

    private GraphBuilder(Opsets opsets, @Nullable GraphBuilder outer) {
        this.opsets = opsets;
        this.outer = outer;
        this.taken = outer == null ? new HashSet<>() : outer.taken;
        this.suffixes = outer == null ? new HashMap<>() : outer.suffixes;
    }

    /**
     * A builder for a pass. It starts with the graph's constants, and avoids the graph's names. The pass adds the
     * inputs, the outputs and every node, including those that it keeps.
     */
    public static GraphBuilder rewriting(Graph graph) {
        GraphBuilder builder = new GraphBuilder(graph.opsets());
        graph.andSubgraphs().forEach(part -> {
            builder.taken.addAll(part.names());
            part.nodes().forEach(node -> builder.taken.add(node.name()));
        });
        builder.constants.putAll(graph.constants());
        return builder;
    }

    /** A builder for a branch or a loop's body, which may read this graph's values. */
    public GraphBuilder subgraph() {
        return new GraphBuilder(opsets, this).scope(scope);
    }

    public int opset() {
        return opsets.standard();
    }

    /** Names the next nodes and values after something that the user knows, such as the layer being imported. */
    public GraphBuilder scope(String name) {
        scope = name.isEmpty() ? "value" : name;
        return this;
    }

    /** Keeps a name from being given to a new value, for an input or output that is declared later. */
    public void reserve(String name) {
        taken.add(name);
    }

    /** A name that no value has: the hint itself if it is free. */
    public String freshName(String hint) {
        String name = hint;
        while (!taken.add(name)) {
            name = hint + "~" + suffixes.merge(hint, 1, Integer::sum);
        }
        return name;
    }

    /** Declares an input, under exactly the spec's name. */
    public String input(TensorSpec spec) {
        reserve(spec.name());
        inputs.add(spec);
        return spec.name();
    }

    /** Declares a value as an output. If the spec names it otherwise, that name must be free or only reserved. */
    public void output(String value, TensorSpec spec) {
        if (!value.equals(spec.name())) {
            node("Identity", value).writing(spec.name());
        }
        outputs.add(spec);
    }

    /** Declares a value as an output under a fresh name, as a subgraph must. */
    public void output(String value) {
        output(value, TensorSpec.unknown(freshName(scope)));
    }

    public String constant(Tensor tensor) {
        String name = freshName(scope + "/constant");
        constants.put(name, tensor);
        return name;
    }

    /** A constant {@code float32} vector. */
    public String floats(float... values) {
        return constant(Tensor.of(values, values.length));
    }

    /** A constant {@code float32} scalar. */
    public String scalar(double value) {
        return scalar(DataType.FLOAT32, value);
    }

    public String scalar(DataType type, double value) {
        return constant(Tensor.of(new double[] {value}).cast(type));
    }

    /** The tensor behind a value, if it is a constant here or in a graph around this one. */
    public Optional<Tensor> constantOf(String value) {
        return Optional.ofNullable(constants.get(value))
                .or(() -> outer == null ? Optional.empty() : outer.constantOf(value));
    }

    /** Adds a node as it is. */
    public void add(Node node) {
        taken.addAll(node.outputs());
        nodes.add(node);
        for (GraphBuilder builder = this; builder != null; builder = builder.outer) {
            for (Node inner : node.subgraphs().stream()
                    .flatMap(Graph::andSubgraphs)
                    .flatMap(g -> g.nodes().stream())
                    .toList()) {
                builder.useDomainOf(inner);
            }
            builder.useDomainOf(node);
        }
    }

    @Override
    public GraphBuilder graph() {
        return this;
    }

    /** The graph so far, without what its outputs do not need. */
    public Graph build() {
        return new Graph(opsets, inputs, outputs, constants, nodes).pruned();
    }

    /** The part of the graph so far that computes a value from constants alone. */
    public Graph partFor(String value) {
        return new Graph(opsets, List.of(), List.of(TensorSpec.unknown(value)), constants, nodes).pruned();
    }

    private void useDomainOf(Node node) {
        int colon = node.op().indexOf(':');
        if (colon > 0) {
            opsets = opsets.including(node.op().substring(0, colon), 1);
        }
    }

    /** A node under construction. It is added to the graph when its outputs are asked for. */
    public final class Draft {
        private final String op;
        private final List<String> operands;
        private final Map<String, Attribute> attributes = new HashMap<>();

        Draft(String op, List<String> operands) {
            this.op = op;
            this.operands = operands;
        }

        /** Sets an attribute to a value that {@link Attribute#of} takes. */
        public Draft with(String key, Object value) {
            attributes.put(key, Attribute.of(value));
            return this;
        }

        public Draft with(Map.Entry<String, Object> attribute) {
            return with(attribute.getKey(), attribute.getValue());
        }

        public Draft withAttributesOf(Node node) {
            attributes.putAll(node.attributes());
            return this;
        }

        public String output() {
            return outputs(1).get(0);
        }

        public List<String> outputs(int count) {
            List<String> names =
                    IntStream.range(0, count).mapToObj(i -> freshName(scope)).toList();
            add(new Node(names.get(0), op, operands, names, attributes));
            return names;
        }

        /** Adds the node with outputs of exactly these names, as a pass does to replace another. */
        public void writing(String... names) {
            add(new Node(freshName(scope), op, operands, List.of(names), attributes));
        }
    }
}

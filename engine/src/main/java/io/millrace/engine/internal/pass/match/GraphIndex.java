package io.millrace.engine.internal.pass.match;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.runtime.Probe;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A graph with the look-ups that passes need: each value's producer, consumers, constant contents and shape. */
public final class GraphIndex {
    private final Graph graph;
    private final Map<String, Node> producers;
    private final Map<String, List<Node>> consumers;
    private final Set<String> outputs;
    private @Nullable Map<String, TensorSpec> specs;

    public GraphIndex(Graph graph) {
        this.graph = graph;
        this.producers = graph.producers();
        this.consumers = graph.consumers();
        this.outputs = graph.outputs().stream().map(TensorSpec::name).collect(Collectors.toSet());
    }

    public Graph graph() {
        return graph;
    }

    public Optional<Node> producer(String value) {
        return Optional.ofNullable(producers.get(value));
    }

    /** The node that produces a value, if it is of this operator. */
    public Optional<Node> producer(String value, String op) {
        return producer(value).filter(node -> node.op().equals(op));
    }

    public List<Node> consumers(String value) {
        return consumers.getOrDefault(value, List.of());
    }

    /** Whether a value has no consumers other than these nodes, and is not a graph output. */
    public boolean isConsumedOnlyBy(String value, Collection<Node> nodes) {
        return !outputs.contains(value) && nodes.containsAll(consumers(value));
    }

    /** A value's only consumer, if it has exactly one and is not a graph output. */
    public Optional<Node> soleConsumer(String value) {
        return consumers(value).stream().findFirst().filter(first -> isConsumedOnlyBy(value, List.of(first)));
    }

    /** PyTorch's exporter stores equal weights once, and gives the others as an {@code Identity} of that. */
    public Optional<Tensor> constant(String value) {
        String stored = producer(value, "Identity").map(copy -> copy.input(0)).orElse(value);
        return Optional.ofNullable(graph.constants().get(stored));
    }

    /** A list of integers that older opsets give as an attribute and newer ones as an input. */
    public Optional<long[]> integers(Node node, String attribute, int input) {
        return node.attributes().containsKey(attribute)
                ? Optional.of(node.integers(attribute))
                : constant(node.input(input)).map(Tensor::longs);
    }

    /**
     * A value's type and shape. The first call runs shape inference, so a pass should check its cheaper conditions
     * first.
     */
    public TensorSpec spec(String value) {
        if (specs == null) {
            specs = Probe.specs(graph);
        }
        return specs.getOrDefault(value, TensorSpec.unknown(value));
    }

    /**
     * Replaces nodes, and removes dead ones. Returns this same index if the rule matches nothing.
     *
     * @param rule for a node that it matches, gives the code that adds the replacement, which must write the node's
     *     outputs
     */
    public GraphIndex rewrite(Function<Node, Optional<Consumer<GraphBuilder>>> rule) {
        List<Optional<Consumer<GraphBuilder>>> replacements =
                graph.nodes().stream().map(rule).toList();
        if (replacements.stream().allMatch(Optional::isEmpty)) {
            return this;
        }
        GraphBuilder builder = GraphBuilder.rewriting(graph);
        graph.inputs().forEach(builder::input);
        for (int i = 0; i < replacements.size(); i++) {
            Node node = graph.nodes().get(i);
            builder.scope(node.name().isEmpty() ? node.output() : node.name());
            replacements.get(i).orElse(kept -> kept.add(node)).accept(builder);
        }
        graph.outputs().forEach(output -> builder.output(output.name(), output));
        return new GraphIndex(builder.build());
    }
}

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

/** A graph with what a pass asks of it: who writes and reads each value, and its shape. */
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

    public Optional<Node> writer(String value) {
        return Optional.ofNullable(producers.get(value));
    }

    /** The node that writes a value, if it is of this operator. */
    public Optional<Node> writer(String value, String op) {
        return writer(value).filter(node -> node.op().equals(op));
    }

    public List<Node> readers(String value) {
        return consumers.getOrDefault(value, List.of());
    }

    /** Whether nothing but these nodes needs a value. */
    public boolean isOnlyFor(String value, Collection<Node> nodes) {
        return !outputs.contains(value) && nodes.containsAll(readers(value));
    }

    /** The one node that needs a value, if there is no other and the value is no output. */
    public Optional<Node> soleReader(String value) {
        return readers(value).stream().findFirst().filter(first -> isOnlyFor(value, List.of(first)));
    }

    /** PyTorch's exporter stores equal weights once, and gives the others as an {@code Identity} of that. */
    public Optional<Tensor> constant(String value) {
        String stored = writer(value, "Identity").map(copy -> copy.input(0)).orElse(value);
        return Optional.ofNullable(graph.constants().get(stored));
    }

    /** A list of integers that older opsets give as an attribute and newer ones as an input. */
    public Optional<long[]> integers(Node node, String attribute, int input) {
        return node.attributes().containsKey(attribute)
                ? Optional.of(node.integers(attribute))
                : constant(node.input(input)).map(Tensor::longs);
    }

    /** The first call asks the runtime, so a pass leaves it until its cheaper conditions hold. */
    public TensorSpec spec(String value) {
        if (specs == null) {
            specs = Probe.specs(graph);
        }
        return specs.getOrDefault(value, TensorSpec.unknown(value));
    }

    /**
     * Replaces nodes, and drops what is then unused. Gives this survey itself where the rule matches nothing.
     *
     * @param rule gives what to add in a node's place, which must write the node's outputs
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

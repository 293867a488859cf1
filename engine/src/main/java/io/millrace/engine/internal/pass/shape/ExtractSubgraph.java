package io.millrace.engine.internal.pass.shape;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.runtime.Probe;
import io.millrace.engine.internal.support.Spelling;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Extracts the subgraph between named tensors, for {@code compile --from} and {@code --to}. */
public final class ExtractSubgraph {
    private ExtractSubgraph() {}

    /**
     * Cuts a graph. An original input stays where the part still needs it.
     *
     * @param from tensors that become inputs
     * @param to tensors that become the outputs; empty to keep the graph's own
     */
    public static Graph apply(Graph graph, List<String> from, List<String> to) {
        Map<String, TensorSpec> specs = Probe.specs(graph);
        Function<String, TensorSpec> spec = name -> Optional.ofNullable(specs.get(name))
                .orElseThrow(() -> new ModelException("the graph has no tensor named '" + name + "'"
                        + Spelling.suggest(name, specs.keySet())
                                .map(meant -> "; did you mean '" + meant + "'?")
                                .orElse("")));
        List<TensorSpec> inputs = Stream.concat(from.stream().map(spec), graph.inputs().stream())
                .distinct()
                .toList();
        List<TensorSpec> outputs = to.isEmpty()
                ? graph.outputs()
                : to.stream().distinct().map(spec).toList();
        List<Node> nodes = graph.nodes().stream()
                .map(node -> node.withOutputs(node.outputs().stream()
                        .map(name -> from.contains(name) ? name + "~cut" : name)
                        .toList()))
                .toList();
        Map<String, Tensor> constants = new LinkedHashMap<>(graph.constants());
        from.forEach(constants::remove);

        Graph part = new Graph(graph.opsets(), List.of(), outputs, constants, nodes).pruned();
        Set<String> needed = part.captures();
        for (String name : from) {
            if (!needed.contains(name)) {
                throw new ModelException("no output depends on the tensor '" + name + "'");
            }
        }
        return part.withInputs(
                inputs.stream().filter(input -> needed.contains(input.name())).toList());
    }
}

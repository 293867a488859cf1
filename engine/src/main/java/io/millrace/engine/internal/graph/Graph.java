package io.millrace.engine.internal.graph;

import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A computation graph: nodes in topological order, over named values that each have one producer. */
public record Graph(
        Opsets opsets,
        List<TensorSpec> inputs,
        List<TensorSpec> outputs,
        Map<String, Tensor> constants,
        List<Node> nodes) {
    public Graph {
        inputs = List.copyOf(inputs);
        outputs = List.copyOf(outputs);
        constants = Collections.unmodifiableMap(new LinkedHashMap<>(constants));
        nodes = List.copyOf(nodes);
    }

    /** The version of the standard operators. */
    public int opset() {
        return opsets.standard();
    }

    public Graph withInputs(List<TensorSpec> newInputs) {
        return new Graph(opsets, newInputs, outputs, constants, nodes);
    }

    public Graph withOutputs(List<TensorSpec> newOutputs) {
        return new Graph(opsets, inputs, newOutputs, constants, nodes);
    }

    public Graph withConstants(Map<String, Tensor> newConstants) {
        return new Graph(opsets, inputs, outputs, newConstants, nodes);
    }

    public Graph withNodes(List<Node> newNodes) {
        return new Graph(opsets, inputs, outputs, constants, newNodes);
    }

    /** The node that produces each value. */
    public Map<String, Node> producers() {
        Map<String, Node> producers = new LinkedHashMap<>();
        nodes.forEach(node -> node.outputs().forEach(output -> producers.put(output, node)));
        producers.remove("");
        return producers;
    }

    /** The nodes that read each value, themselves or in a subgraph. */
    public Map<String, List<Node>> consumers() {
        Map<String, List<Node>> consumers = new LinkedHashMap<>();
        for (Node node : nodes) {
            node.reads().forEach(value -> consumers
                    .computeIfAbsent(value, name -> new ArrayList<>())
                    .add(node));
        }
        return consumers;
    }

    /** This graph and all the subgraphs in it. */
    public Stream<Graph> andSubgraphs() {
        return Stream.concat(
                Stream.of(this),
                nodes.stream().flatMap(node -> node.subgraphs().stream()).flatMap(Graph::andSubgraphs));
    }

    /** The names of the values that this graph itself defines. */
    public Set<String> names() {
        Set<String> names = new LinkedHashSet<>(constants.keySet());
        inputs.forEach(input -> names.add(input.name()));
        names.addAll(producers().keySet());
        return names;
    }

    /** The values that this graph takes from an enclosing graph. Only a subgraph may have any. */
    public Set<String> captures() {
        Set<String> read = new LinkedHashSet<>(consumers().keySet());
        outputs.forEach(output -> read.add(output.name()));
        read.removeAll(names());
        return read;
    }

    /** A copy without the nodes and constants that no output needs. The inputs stay. */
    public Graph pruned() {
        Set<String> needed = outputs.stream().map(TensorSpec::name).collect(Collectors.toCollection(HashSet::new));
        Deque<Node> kept = new ArrayDeque<>();
        for (int i = nodes.size() - 1; i >= 0; i--) {
            Node node = nodes.get(i);
            if (node.outputs().stream().anyMatch(needed::contains)) {
                kept.addFirst(node);
                needed.addAll(node.reads());
            }
        }
        Map<String, Tensor> used = new LinkedHashMap<>(constants);
        used.keySet().retainAll(needed);
        return new Graph(opsets, inputs, outputs, used, List.copyOf(kept));
    }

    /** A copy with the nodes in topological order. Nodes that are already in order keep their places. */
    public Graph sorted() {
        Set<String> computed = producers().keySet();
        return withNodes(TopologicalSort.of(
                nodes,
                node -> node.reads().stream().filter(computed::contains).toList(),
                Node::outputs,
                node -> "the graph has a cycle before " + node));
    }

    /** A copy in which every value has the name that {@code rename} gives it. */
    public Graph renamed(UnaryOperator<String> rename) {
        UnaryOperator<TensorSpec> spec = old -> old.named(rename.apply(old.name()));
        Map<String, Tensor> moved = new LinkedHashMap<>();
        constants.forEach((name, tensor) -> moved.put(rename.apply(name), tensor));
        return new Graph(
                opsets,
                inputs.stream().map(spec).toList(),
                outputs.stream().map(spec).toList(),
                moved,
                nodes.stream().map(node -> node.renamed(rename)).toList());
    }

    /** The size of all constants, in subgraphs too. */
    public long weightBytes() {
        return andSubgraphs()
                .flatMap(graph -> graph.constants.values().stream())
                .mapToLong(Tensor::sizeBytes)
                .sum();
    }
}

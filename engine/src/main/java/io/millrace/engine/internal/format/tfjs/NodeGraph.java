package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The nodes of the main graph or of one function, in topological order. */
final class NodeGraph {
    private final Map<String, Wire.NodeDef> byName = new LinkedHashMap<>();
    private final Map<String, Integer> positions = new HashMap<>();
    private final List<Wire.NodeDef> ordered = new ArrayList<>();

    NodeGraph(List<Wire.NodeDef> nodes) {
        for (Wire.NodeDef node : nodes) {
            if (node.getName().isEmpty() || byName.put(node.getName(), node) != null) {
                throw new ModelException("the graph has a node whose name '" + node.getName() + "' is empty or taken");
            }
        }
        sort();
    }

    List<Wire.NodeDef> nodes() {
        return ordered;
    }

    Wire.NodeDef node(String name) {
        Wire.NodeDef node = byName.get(name);
        if (node == null) {
            throw new ModelException("the graph refers to a node '" + name + "' that it does not have");
        }
        return node;
    }

    boolean is(Edge edge, String op) {
        return node(edge.node()).getOp().equals(op);
    }

    Edge edge(String text) {
        return Edge.parse(text, byName);
    }

    /** A node's data inputs, without its control inputs. */
    List<Edge> inputs(Wire.NodeDef node) {
        return node.getInputList().stream()
                .filter(text -> !text.startsWith("^"))
                .map(this::edge)
                .toList();
    }

    Edge input(Wire.NodeDef node, int index) {
        List<Edge> inputs = inputs(node);
        if (index >= inputs.size()) {
            throw new ModelException(node.getOp() + " node '" + node.getName() + "' has too few inputs");
        }
        return inputs.get(index);
    }

    /** A node's data and control inputs, without the back edges of loops. */
    List<Edge> dependencies(Wire.NodeDef node) {
        return node.getInputList().stream()
                .map(text -> text.startsWith("^") ? new Edge(text.substring(1), -1) : edge(text))
                .filter(edge -> !(node.getOp().equals("Merge") && is(edge, "NextIteration")))
                .toList();
    }

    /** Where a value comes from, before any {@code Identity} nodes. */
    Edge origin(Edge edge) {
        Edge origin = edge;
        while (is(origin, "Identity")) {
            origin = input(node(origin.node()), 0);
        }
        return origin;
    }

    /**
     * The nodes that the edges depend on for data, in topological order. The search stops at nodes that fail {@code
     * open}.
     */
    List<Wire.NodeDef> ancestors(Collection<Edge> edges, Predicate<Wire.NodeDef> open) {
        Set<String> seen = new HashSet<>();
        List<Wire.NodeDef> found = new ArrayList<>();
        Deque<Edge> waiting = new ArrayDeque<>(edges);
        while (!waiting.isEmpty()) {
            Wire.NodeDef node = node(waiting.pop().node());
            if (seen.add(node.getName()) && open.test(node)) {
                found.add(node);
                waiting.addAll(inputs(node));
            }
        }
        found.sort(Comparator.comparing(node -> positions.getOrDefault(node.getName(), 0)));
        return found;
    }

    /** The nodes that no other reads, in the file's order. */
    List<Wire.NodeDef> sinks() {
        Set<String> read = new HashSet<>();
        ordered.forEach(node -> Stream.concat(dependencies(node).stream(), inputs(node).stream())
                .forEach(edge -> read.add(edge.node())));
        return byName.values().stream()
                .filter(node -> !read.contains(node.getName()))
                .toList();
    }

    /**
     * Sorts depth first, but puts off a loop's {@code Exit} until nothing else is ready, so it follows all its {@code
     * Enter} nodes.
     */
    private void sort() {
        Map<String, Integer> missing = new HashMap<>();
        Map<String, List<Wire.NodeDef>> readers = new HashMap<>();
        Deque<Wire.NodeDef> ready = new ArrayDeque<>();
        for (Wire.NodeDef node : byName.values()) {
            List<Edge> dependencies = dependencies(node);
            missing.put(node.getName(), dependencies.size());
            dependencies.forEach(
                    edge -> readers.computeIfAbsent(node(edge.node()).getName(), name -> new ArrayList<>())
                            .add(node));
            if (dependencies.isEmpty()) {
                ready.add(node);
            }
        }
        while (!ready.isEmpty()) {
            Wire.NodeDef node = ready.pop();
            positions.put(node.getName(), ordered.size());
            ordered.add(node);
            for (Wire.NodeDef reader : readers.getOrDefault(node.getName(), List.of())) {
                if (missing.merge(reader.getName(), -1, Integer::sum) != 0) {
                    continue;
                }
                if (reader.getOp().equals("Exit")) {
                    ready.addLast(reader);
                } else {
                    ready.addFirst(reader);
                }
            }
        }
        byName.keySet().stream()
                .filter(name -> !positions.containsKey(name))
                .findFirst()
                .ifPresent(name -> {
                    throw new ModelException("the graph has a cycle before node '" + name + "'");
                });
    }
}

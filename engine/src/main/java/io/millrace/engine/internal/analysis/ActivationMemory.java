package io.millrace.engine.internal.analysis;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.runtime.Probe;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The memory of a graph's activations, which are the tensors that depend on its inputs, for one size of input. The
 * shapes are inferred or measured; a length that is not known counts as one, so the figures are lower bounds.
 */
public final class ActivationMemory {
    private final Graph graph;
    private final Function<String, TensorSpec> specs;
    private final Set<String> activations = new HashSet<>();
    private final List<Node> running = new ArrayList<>();

    /** For the graph's inputs of these names. Any other inputs are weights. */
    public ActivationMemory(Graph graph, Set<String> inputs, Function<String, TensorSpec> specs) {
        this.graph = graph;
        this.specs = specs;
        activations.addAll(inputs);
        for (Node node : graph.nodes()) {
            if (node.reads().stream().anyMatch(activations::contains)) {
                running.add(node);
                activations.addAll(node.outputs());
            }
        }
        activations.remove("");
    }

    /**
     * By shape inference, which loads no weights and runs nothing.
     *
     * @throws ModelException if the inputs' shapes do not fit the graph
     */
    static ActivationMemory infer(Graph graph, Set<String> inputs) {
        Map<String, TensorSpec> specs = Probe.specs(graph);
        return new ActivationMemory(graph, inputs, name -> specs.getOrDefault(name, TensorSpec.unknown(name)));
    }

    /** The nodes that run for each input. The others compute weights. */
    List<Node> running() {
        return running;
    }

    boolean isActivation(String value) {
        return activations.contains(value);
    }

    /** The most that the activations take at one time. */
    long peakBytes() {
        return peakBytes(activations::contains);
    }

    /**
     * The most that the intermediate tensors take at one time, or that an output or a subgraph takes. The inputs and
     * outputs are left out of the sum, since each has the limit to itself.
     */
    long innerBytes(Set<String> inputs) {
        Set<String> outputs = new HashSet<>();
        graph.outputs().forEach(output -> outputs.add(output.name()));
        long bytes = peakBytes(value -> isActivation(value) && !inputs.contains(value) && !outputs.contains(value));
        for (Node node : running) {
            for (String output : node.outputs()) {
                bytes = Math.max(bytes, sizeBytes(specs.apply(output)));
            }
            for (Graph body : node.subgraphs()) {
                bytes = Math.max(bytes, subgraphBytes(node, body));
            }
        }
        return bytes;
    }

    /**
     * By what factor the input may grow before one activation passes a size. Each axis that is shorter for a smaller
     * input is taken to grow in proportion.
     */
    public double growthWithin(long maxBytes, ActivationMemory smaller) {
        double growth = Double.MAX_VALUE;
        for (String value : activations) {
            long[] before = smaller.specs.apply(value).shape();
            long[] now = specs.apply(value).shape();
            long axes = IntStream.range(0, Math.min(before.length, now.length))
                    .filter(axis -> before[axis] != now[axis])
                    .count();
            if (axes > 0) {
                double room = (double) maxBytes / (double) sizeBytes(specs.apply(value));
                growth = Math.min(growth, Math.pow(room, 1.0 / (double) axes));
            }
        }
        return growth;
    }

    static long sizeBytes(TensorSpec spec) {
        return spec.type().sizeBytes(Arrays.stream(spec.shape()).map(Math::abs).toArray());
    }

    private long peakBytes(Predicate<String> counted) {
        Map<String, Long> live = new HashMap<>();
        double peakBytes = 0;
        for (int i = running.size() - 1; i >= 0; i--) {
            Node node = running.get(i);
            Stream.concat(node.reads().stream(), node.outputs().stream())
                    .filter(counted)
                    .forEach(value -> live.put(value, sizeBytes(specs.apply(value))));
            peakBytes = Math.max(
                    peakBytes,
                    live.values().stream().mapToDouble(Long::doubleValue).sum());
            node.outputs().forEach(live::remove);
        }
        return (long) peakBytes;
    }

    /** A branch, or the first iteration of a loop, as a graph of its own. */
    private long subgraphBytes(Node node, Graph body) {
        List<TensorSpec> inputs = new ArrayList<>(body.inputs());
        // A loop's first two inputs are scalars, and a scan's body gets slices.
        for (int i = 2; node.op().equals("Loop") && i < inputs.size(); i++) {
            inputs.set(i, specs.apply(node.input(i)).named(inputs.get(i).name()));
        }
        Set<String> active = new HashSet<>();
        inputs.forEach(input -> active.add(input.name()));
        Map<String, Tensor> constants = new LinkedHashMap<>(body.constants());
        for (String captured : body.captures()) {
            Tensor constant = graph.constants().get(captured);
            if (constant == null) {
                inputs.add(specs.apply(captured));
            } else {
                constants.put(captured, constant);
            }
            if (isActivation(captured)) {
                active.add(captured);
            }
        }
        try {
            return infer(new Graph(graph.opsets(), inputs, List.of(), constants, body.nodes()), active)
                    .innerBytes(active);
        } catch (ModelException notForTheseShapes) {
            return 0;
        }
    }
}

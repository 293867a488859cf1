package io.millrace.engine.internal.analysis;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Estimates, before a run, how large its inputs make a graph's inner tensors. Shape inference is as slow as a run, so
 * it is done for sizes rounded up to powers of two, and a result stands for all smaller sizes. Threads may share it.
 */
public final class ActivationEstimator {
    private static final int MAX_CACHED = 64;
    private static final long UNKNOWN = Long.MAX_VALUE;

    /** The operators whose output's size follows from the values of their inputs, each with the first such input. */
    private static final Map<String, Integer> SIZE_OPERANDS = Map.of(
            "ConstantOfShape",
            0,
            "Range",
            0,
            "Expand",
            1,
            "Tile",
            1,
            "Pad",
            1,
            "Resize",
            1,
            "Upsample",
            1,
            "OneHot",
            1);

    /**
     * A cached result.
     *
     * @param valid whether the graph takes inputs of this size, so that the result bounds those of smaller ones
     */
    private record Estimate(InputSize size, long bytes, boolean valid) {}

    private final Graph graph;
    private final List<TensorSpec> inputs;
    private final Set<String> names;
    private final Set<String> sizeOperands;
    private final boolean fixed;

    /** The newest first. */
    private volatile List<Estimate> cache = List.of();

    public ActivationEstimator(Graph model) {
        graph = WeightlessGraph.of(model);
        inputs = model.inputs();
        names = inputs.stream().map(TensorSpec::name).collect(Collectors.toSet());
        sizeOperands = sizeOperands(model);
        fixed = inputs.stream()
                .allMatch(input -> input.isFixed()
                        && !(sizeOperands.contains(input.name()) && InputSize.couldBeShape(input.shape())));
    }

    /** Whether all inputs that the model takes give the same estimate. */
    public boolean isFixed() {
        return fixed;
    }

    /**
     * The bytes of {@link ActivationMemory#innerBytes} for inputs that fit the model. A result of at most {@code
     * enoughBytes} may be an upper bound, which is cheaper to find.
     */
    public long estimateBytes(Map<String, Tensor> given, long enoughBytes) {
        InputSize size = InputSize.of(inputs, given, sizeOperands);
        for (Estimate known : cache) {
            if (known.valid() && known.bytes() <= enoughBytes && known.size().covers(size)) {
                return known.bytes();
            }
        }
        InputSize rounded = size.roundedUp(inputs);
        if (!rounded.equals(size) && rounded.covers(size)) {
            Estimate bound = estimate(rounded, false);
            if (bound.valid() && bound.bytes() <= enoughBytes) {
                return bound.bytes();
            }
        }
        return estimate(size, true).bytes();
    }

    private synchronized Estimate estimate(InputSize size, boolean evenIfInvalid) {
        for (Estimate known : cache) {
            if (known.size().equals(size) && (known.bytes() != UNKNOWN || known.valid() || !evenIfInvalid)) {
                return known;
            }
        }
        Graph sized = sized(size);
        Estimate estimate;
        try {
            estimate = new Estimate(size, innerBytes(sized), true);
        } catch (ModelException invalid) {
            estimate = new Estimate(size, evenIfInvalid ? bytesBeforeFailure(sized) : UNKNOWN, false);
        }
        cache = Stream.concat(Stream.of(estimate), cache.stream())
                .limit(MAX_CACHED)
                .toList();
        return estimate;
    }

    /** A run allocates for all the nodes before the one that fails, which bisection finds. */
    private long bytesBeforeFailure(Graph sized) {
        long bytes = 0;
        for (int good = 0, bad = sized.nodes().size(); bad - good > 1; ) {
            int middle = (good + bad) / 2;
            try {
                bytes = innerBytes(sized.withNodes(sized.nodes().subList(0, middle)));
                good = middle;
            } catch (ModelException invalid) {
                bad = middle;
            }
        }
        return bytes;
    }

    private long innerBytes(Graph sized) {
        return ActivationMemory.infer(sized, names).innerBytes(names);
    }

    private Graph sized(InputSize size) {
        List<TensorSpec> specs = new ArrayList<>(graph.inputs());
        Map<String, Tensor> constants = new LinkedHashMap<>(graph.constants());
        for (int i = 0; i < inputs.size(); i++) {
            specs.set(i, TensorSpec.of(inputs.get(i).name(), inputs.get(i).type(), size.shape(i)));
        }
        constants.putAll(size.values());
        specs.removeIf(spec -> size.values().containsKey(spec.name()));
        return graph.withInputs(specs)
                .withConstants(constants)
                .withOutputs(graph.outputs().stream()
                        .map(output -> TensorSpec.unknown(output.name()))
                        .toList());
    }

    /** The tensors whose values, and not only shapes, reach an operand that sets a size. */
    private static Set<String> sizeOperands(Graph graph) {
        Set<String> found = new HashSet<>();
        for (int i = graph.nodes().size() - 1; i >= 0; i--) {
            Node node = graph.nodes().get(i);
            boolean readsValues = !node.op().equals("Shape") && !node.op().equals("Size");
            int first = readsValues && node.outputs().stream().anyMatch(found::contains)
                    ? 0
                    : SIZE_OPERANDS.getOrDefault(node.op(), Integer.MAX_VALUE);
            node.inputs().stream().skip(first).filter(name -> !name.isEmpty()).forEach(found::add);
        }
        found.retainAll(graph.inputs().stream().map(TensorSpec::name).toList());
        return found;
    }
}

package io.millrace.engine.internal.pass.shape;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Makes the batch axis dynamic in a graph that was exported for batch size 1. The result is the same for a batch of
 * one. The caller must check that the items of a larger batch do not affect each other.
 */
public final class DynamicBatch {
    private static final TensorSpec.Axis BATCH = TensorSpec.Axis.free("millrace_batch");

    /** These have data-dependent behaviour, so a check on some inputs proves nothing about others. */
    private static final Set<String> DATA_DEPENDENT =
            Set.of("If", "Loop", "NonZero", "NonMaxSuppression", "Compress", "Unique");

    private DynamicBatch() {}

    /** Empty if an input or output has no batch axis, or if the graph has a data-dependent operator. */
    public static Optional<Graph> apply(Graph graph) {
        if (graph.inputs().isEmpty()
                || !graph.inputs().stream().allMatch(DynamicBatch::mayHaveBatch)
                || !graph.outputs().stream().allMatch(output -> output.rank() < 0 || mayHaveBatch(output))
                || graph.nodes().stream().anyMatch(node -> DATA_DEPENDENT.contains(node.op()))) {
            return Optional.empty();
        }
        GraphIndex index = new GraphIndex(graph);
        Graph dynamic = graph.inputs().stream().allMatch(input -> input.shape()[0] < 0)
                ? graph
                : index.rewrite(node -> rewrite(node, index)).graph();
        return Optional.of(dynamic.withInputs(
                        graph.inputs().stream().map(DynamicBatch::withBatch).toList())
                .withOutputs(graph.outputs().stream()
                        .map(output -> new TensorSpec(output.name(), output.type(), null))
                        .toList()));
    }

    private static boolean mayHaveBatch(TensorSpec spec) {
        return spec.rank() > 0 && Math.abs(spec.shape()[0]) == 1;
    }

    private static TensorSpec withBatch(TensorSpec input) {
        List<TensorSpec.Axis> axes = new ArrayList<>(requireNonNull(input.axes()));
        axes.set(0, BATCH);
        return new TensorSpec(input.name(), input.type(), axes);
    }

    private static Optional<Consumer<GraphBuilder>> rewrite(Node node, GraphIndex index) {
        if (index.constant(node.input(0)).isPresent()) {
            return Optional.empty();
        }
        return switch (node.op()) {
            case "Reshape" -> dynamicReshape(node, index);
            case "Resize" -> ResizeByScales.byScales(node, index).or(() -> dynamicResize(node, index));
            default -> Optional.empty();
        };
    }

    private static Optional<Consumer<GraphBuilder>> dynamicReshape(Node node, GraphIndex index) {
        TensorSpec result = index.spec(node.output());
        if (result.rank() < 1
                || !result.isFixed()
                || Arrays.stream(result.shape()).anyMatch(length -> length == 0)) {
            return Optional.empty();
        }
        long[] shape = result.shape();
        shape[0] = -1;
        return Optional.of(
                graph -> graph.node("Reshape", node.input(0), graph.ints(shape)).writing(node.output()));
    }

    private static Optional<Consumer<GraphBuilder>> dynamicResize(Node node, GraphIndex index) {
        return index.constant(node.input(3))
                .filter(sizes -> !node.attributes().containsKey("axes"))
                .map(sizes -> graph -> {
                    String batch = graph.gather(graph.add("Shape", node.input(0)), graph.ints(0), 0);
                    String rest = graph.constant(sizes.slice(0, 1, sizes.count()));
                    graph.add(node.withInputs(List.of(
                            node.input(0), node.input(1), node.input(2), graph.concat(0, List.of(batch, rest)))));
                });
    }
}

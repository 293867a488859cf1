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
 * Lets the first axis of a graph's inputs be any length, where the graph was made for one item. For one item the result
 * computes what the graph did. Whether it keeps several apart is for the caller to try.
 */
public final class DynamicBatch {
    private static final TensorSpec.Axis BATCH = TensorSpec.Axis.free("millrace_batch");

    /** What these do depends on the data, so a trial on some inputs says nothing of others. */
    private static final Set<String> STEERED =
            Set.of("If", "Loop", "NonZero", "NonMaxSuppression", "Compress", "Unique");

    private DynamicBatch() {}

    /** Nothing where an input or output has no batch axis, or the data steers the graph. */
    public static Optional<Graph> apply(Graph graph) {
        if (graph.inputs().isEmpty()
                || !graph.inputs().stream().allMatch(DynamicBatch::mayHaveBatch)
                || !graph.outputs().stream().allMatch(output -> output.rank() < 0 || mayHaveBatch(output))
                || graph.nodes().stream().anyMatch(node -> STEERED.contains(node.op()))) {
            return Optional.empty();
        }
        GraphIndex survey = new GraphIndex(graph);
        Graph freed = graph.inputs().stream().allMatch(input -> input.shape()[0] < 0)
                ? graph
                : survey.rewrite(node -> free(node, survey)).graph();
        return Optional.of(freed.withInputs(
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

    private static Optional<Consumer<GraphBuilder>> free(Node node, GraphIndex survey) {
        if (survey.constant(node.input(0)).isPresent()) {
            return Optional.empty();
        }
        return switch (node.op()) {
            case "Reshape" -> freeReshape(node, survey);
            case "Resize" -> ResizeByScales.byScales(node, survey).or(() -> freeSizes(node, survey));
            default -> Optional.empty();
        };
    }

    private static Optional<Consumer<GraphBuilder>> freeReshape(Node node, GraphIndex survey) {
        TensorSpec result = survey.spec(node.output());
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

    private static Optional<Consumer<GraphBuilder>> freeSizes(Node node, GraphIndex survey) {
        return survey.constant(node.input(3))
                .filter(sizes -> !node.attributes().containsKey("axes"))
                .map(sizes -> graph -> {
                    String batch = graph.gather(graph.add("Shape", node.input(0)), graph.ints(0), 0);
                    String rest = graph.constant(sizes.slice(0, 1, sizes.count()));
                    graph.add(node.withInputs(List.of(
                            node.input(0), node.input(1), node.input(2), graph.concat(0, List.of(batch, rest)))));
                });
    }
}

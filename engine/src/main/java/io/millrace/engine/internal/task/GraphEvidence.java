package io.millrace.engine.internal.task;

import io.millrace.engine.Model;
import io.millrace.engine.internal.graph.Node;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a model's operators say about the meaning of its outputs. */
public final class GraphEvidence {
    /** Operators that move or convert values, and leave their meaning as it is. */
    private static final Set<String> LAYOUT = Set.of(
            "Identity",
            "Cast",
            "Reshape",
            "Flatten",
            "Squeeze",
            "Unsqueeze",
            "Transpose",
            "Concat",
            "Slice",
            "Split",
            "Dropout",
            "QuantizeLinear",
            "DequantizeLinear");

    private GraphEvidence() {}

    /** Whether any of the operators is in the graph or a subgraph. */
    public static boolean uses(Model model, String... ops) {
        return Arrays.stream(ops).anyMatch(op -> count(model, op) > 0);
    }

    public static int count(Model model, String op) {
        return (int) model.graph()
                .andSubgraphs()
                .flatMap(graph -> graph.nodes().stream())
                .filter(node -> node.op().equals(op))
                .count();
    }

    /**
     * The operators that last computed an output's values. A convolution with a separate bias counts as {@code Conv}.
     *
     * @param skipped operators to look through, beside those that only move values
     */
    public static Set<String> lastOps(Model model, String output, String... skipped) {
        Map<String, Node> producers = model.graph().producers();
        Set<String> ops = new HashSet<>();
        Set<String> seen = new HashSet<>();
        Deque<String> open = new ArrayDeque<>(List.of(output));
        while (!open.isEmpty()) {
            String value = open.pop();
            Node node = producers.get(value);
            if (node == null || !seen.add(value)) {
                continue;
            }
            if (LAYOUT.contains(node.op()) || List.of(skipped).contains(node.op())) {
                open.addAll(node.op().equals("Concat") ? node.inputs() : List.of(node.input(0)));
            } else {
                Node first = producers.get(node.input(0));
                ops.add(node.op().equals("Add") && first != null && first.op().equals("Conv") ? "Conv" : node.op());
            }
        }
        return ops;
    }

    /** Whether an output comes straight from convolutions, so that no box in it can have been decoded. */
    public static boolean isUndecoded(Model model, String output) {
        return lastOps(model, output, "Sigmoid").equals(Set.of("Conv"));
    }

    /** Whether the graph turns an output into probabilities. Older networks pool them afterwards. */
    public static boolean endsInProbabilities(Model model, String output) {
        Set<String> ops = lastOps(model, output, "ReduceMean", "ReduceMax", "GlobalAveragePool", "GlobalMaxPool");
        return !ops.isEmpty()
                && Set.of("Softmax", "Sigmoid", "com.microsoft:QLinearSoftmax", "com.microsoft:QLinearSigmoid")
                        .containsAll(ops);
    }
}

package io.millrace.engine.internal.pass.normalize;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OnnxOps;
import io.millrace.engine.internal.runtime.Probe;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Constant folding, which lets other passes see weights and shapes as constants. The {@code Shape} of a tensor with a
 * static shape is folded too.
 */
public final class FoldConstants {
    /**
     * Random operators are not constant, and the runtime recognises a quantised weight by its {@code DequantizeLinear}.
     */
    private static final Pattern KEPT = Pattern.compile("Random.*|Bernoulli|Multinomial|Dropout|DequantizeLinear");

    /**
     * A node that makes a large value from small inputs is not folded, so that a small file cannot exhaust the heap.
     */
    private static final int SMALL_BYTES = 16 << 20;

    private static final int MAX_GROWTH = 8;

    private FoldConstants() {}

    public static Graph apply(Graph graph) {
        Map<String, TensorSpec> specs = Probe.specs(graph);
        Map<String, Tensor> constants = new LinkedHashMap<>(graph.constants());
        Set<String> known = new HashSet<>(constants.keySet());
        List<Node> folded = new ArrayList<>();
        List<Node> kept = new ArrayList<>();
        for (Node node : graph.nodes()) {
            TensorSpec operand = specs.get(node.input(0));
            if (node.op().equals("Shape") && operand != null && operand.isFixed()) {
                constants.put(node.output(), shape(node, operand.shape()));
                known.add(node.output());
            } else if (known.containsAll(node.reads()) && isFoldable(node, specs)) {
                folded.add(node);
                known.addAll(node.outputs());
            } else {
                kept.add(node);
            }
        }
        Graph rest = graph.withNodes(kept).withConstants(constants).pruned();
        Set<String> wanted = rest.captures();
        if (wanted.isEmpty()) {
            return rest;
        }
        constants.putAll(Probe.evaluate(graph.withNodes(folded).withConstants(constants), wanted));
        return rest.withConstants(constants).pruned();
    }

    private static boolean isFoldable(Node node, Map<String, TensorSpec> specs) {
        return !KEPT.matcher(node.op()).matches()
                && node.subgraphs().isEmpty()
                && node.outputs().stream().allMatch(specs::containsKey)
                && sizeBytes(node.outputs(), specs) <= SMALL_BYTES + MAX_GROWTH * sizeBytes(node.inputs(), specs);
    }

    private static double sizeBytes(List<String> values, Map<String, TensorSpec> specs) {
        return values.stream()
                .map(specs::get)
                .filter(spec -> spec != null && spec.isFixed())
                .mapToDouble(spec -> (double) spec.type().sizeBytes(spec.shape()))
                .sum();
    }

    private static Tensor shape(Node node, long[] shape) {
        int start = OnnxOps.sliceBound(node.integer("start", 0), shape.length);
        int end = Math.max(start, OnnxOps.sliceBound(node.integer("end", shape.length), shape.length));
        return Tensor.of(Arrays.copyOfRange(shape, start, end), end - start);
    }
}

package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.Optional;

/**
 * Decomposes a softmax over a short inner axis, such as YOLO's distance bins, into elementwise operators and
 * reductions. The runtime's own kernel would transpose the tensor, and then process one short row at a time.
 */
public final class DecomposeSoftmax {
    private static final int MAX_AXIS_LENGTH = 32;
    private static final int MIN_POSITIONS = 512;

    private DecomposeSoftmax() {}

    public static GraphIndex apply(GraphIndex index) {
        return index.rewrite(node -> Optional.of(node)
                .filter(softmax -> isShort(softmax, index))
                .map(softmax -> graph -> graph.node("Identity", softmax(graph, node.input(0), axis(node)))
                        .writing(node.output())));
    }

    private static String softmax(GraphBuilder graph, String x, int axis) {
        String powers = graph.add("Exp", graph.add("Sub", x, graph.reduce("ReduceMax", x, axis)));
        return graph.add("Div", powers, graph.reduce("ReduceSum", powers, axis));
    }

    private static boolean isShort(Node node, GraphIndex index) {
        // Before opset 13, Softmax flattens all the axes from its own onwards.
        if (!node.op().equals("Softmax") || index.graph().opset() < 13 || axis(node) == -1) {
            return false;
        }
        TensorSpec spec = index.spec(node.input(0));
        if (spec.type() != DataType.FLOAT32 || spec.rank() < 2) {
            return false;
        }
        long[] shape = spec.shape();
        int axis = Math.floorMod(axis(node), shape.length);
        long positions = Arrays.stream(shape, axis + 1, shape.length)
                .reduce(1, (product, length) -> product * Math.max(length, 0));
        return shape[axis] > 0 && shape[axis] <= MAX_AXIS_LENGTH && positions >= MIN_POSITIONS;
    }

    private static int axis(Node softmax) {
        return (int) softmax.integer("axis", -1);
    }
}

package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.Optional;

/**
 * Spells out a softmax over a few classes that lie on an inner axis, such as YOLO's bins of distance. The runtime's own
 * transposes the tensor and then takes the places one at a time.
 */
public final class DecomposeSoftmax {
    private static final int MAX_CLASSES = 32;
    private static final int MIN_PLACES = 512;

    private DecomposeSoftmax() {}

    public static GraphIndex apply(GraphIndex survey) {
        return survey.rewrite(node -> Optional.of(node)
                .filter(softmax -> isShort(softmax, survey))
                .map(softmax -> graph -> graph.node("Identity", softmax(graph, node.input(0), axis(node)))
                        .writing(node.output())));
    }

    private static String softmax(GraphBuilder graph, String x, int axis) {
        String powers = graph.add("Exp", graph.add("Sub", x, graph.reduce("ReduceMax", x, axis)));
        return graph.add("Div", powers, graph.reduce("ReduceSum", powers, axis));
    }

    private static boolean isShort(Node node, GraphIndex survey) {
        // Before opset 13 the operator takes all the axes from its own onwards as one.
        if (!node.op().equals("Softmax") || survey.graph().opset() < 13 || axis(node) == -1) {
            return false;
        }
        TensorSpec spec = survey.spec(node.input(0));
        if (spec.type() != DataType.FLOAT32 || spec.rank() < 2) {
            return false;
        }
        long[] shape = spec.shape();
        int axis = Math.floorMod(axis(node), shape.length);
        long places = Arrays.stream(shape, axis + 1, shape.length)
                .reduce(1, (product, length) -> product * Math.max(length, 0));
        return shape[axis] > 0 && shape[axis] <= MAX_CLASSES && places >= MIN_PLACES;
    }

    private static int axis(Node softmax) {
        return (int) softmax.integer("axis", -1);
    }
}

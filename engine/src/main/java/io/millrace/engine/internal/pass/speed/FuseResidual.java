package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.Activation;
import io.millrace.engine.internal.pass.match.Convolution;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.Optional;

/**
 * Makes one kernel of a convolution, a residual addition and a leaky or clipped ReLU. The runtime does that only for a
 * plain ReLU, and runs the others between two changes of layout.
 */
public final class FuseResidual {
    private FuseResidual() {}

    public static GraphIndex apply(GraphIndex index) {
        return index.rewrite(
                node -> Activation.of(node, index).flatMap(activation -> index.producer(node.input(0), "Add")
                        .filter(sum -> index.isConsumedOnlyBy(sum.output(), List.of(node)))
                        .flatMap(sum -> convolution(sum, index)
                                .map(conv -> graph -> add(graph, conv, other(sum, conv), activation, node.output())))));
    }

    private static Optional<Convolution> convolution(Node sum, GraphIndex index) {
        return sum.inputs().stream()
                .filter(term -> !sum.input(0).equals(sum.input(1)) && index.isConsumedOnlyBy(term, List.of(sum)))
                .flatMap(term -> index.producer(term).flatMap(node -> Convolution.of(node, index)).stream())
                .filter(conv -> haveOneShape(index.spec(sum.input(0)), index.spec(sum.input(1))))
                .findFirst();
    }

    /** The fused kernel does not broadcast. A dynamic length is known to be equal only by its name. */
    private static boolean haveOneShape(TensorSpec first, TensorSpec second) {
        List<TensorSpec.Axis> axes = first.axes();
        return axes != null
                && axes.equals(second.axes())
                && axes.stream().noneMatch(axis -> axis.isFree() && axis.name().isEmpty());
    }

    private static String other(Node sum, Convolution conv) {
        return sum.input(sum.input(0).equals(conv.node().output()) ? 1 : 0);
    }

    private static void add(GraphBuilder graph, Convolution conv, String residual, Activation activation, String name) {
        graph.node("com.microsoft:FusedConv", conv.input(), conv.node().input(1), graph.constant(conv.bias()), residual)
                .withAttributesOf(conv.node())
                .with("activation", activation.op())
                .with("activation_params", activation.parameters())
                .writing(name);
    }
}

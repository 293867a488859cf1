package io.millrace.engine.internal.pass.match;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A convolution and the activation after it, whose inner values nothing else needs.
 *
 * @param activation nodes that treat each element alike, in their order; there may be none
 */
public record ConvActivation(Convolution convolution, List<Node> activation) {
    private static final Set<String> ELEMENTWISE = Set.of(
            "Relu",
            "LeakyRelu",
            "Clip",
            "Sigmoid",
            "HardSigmoid",
            "HardSwish",
            "Tanh",
            "Softplus",
            "Mish",
            "Mul",
            "Identity");
    private static final int MAX_ACTIVATION_NODES = 4;

    /** The layer that writes a value. */
    public static Optional<ConvActivation> writing(String value, GraphIndex survey) {
        Deque<Node> activation = new ArrayDeque<>();
        Optional<Node> writer = survey.writer(value);
        while (writer.isPresent()
                && ELEMENTWISE.contains(writer.get().op())
                && activation.size() < MAX_ACTIVATION_NODES) {
            activation.addFirst(writer.get());
            // Of the two factors of x * f(x), the way back through f passes every node.
            List<Node> operands = writer.get().inputs().stream()
                    .flatMap(input -> survey.writer(input).stream())
                    .toList();
            writer = operands.stream()
                    .filter(one ->
                            operands.stream().noneMatch(other -> other.inputs().contains(one.output())))
                    .findFirst();
        }
        return writer.flatMap(node -> Convolution.of(node, survey))
                .map(convolution -> new ConvActivation(convolution, List.copyOf(activation)))
                .filter(layer -> layer.isClosed(survey));
    }

    /** Adds the activation again, for a value of any shape. */
    public String activate(GraphBuilder graph, String value) {
        Map<String, String> copies = new HashMap<>(Map.of(convolution.node().output(), value));
        String last = value;
        for (Node node : activation) {
            last = graph.copy(
                            node,
                            node.inputs().stream()
                                    .map(input -> copies.getOrDefault(input, input))
                                    .toList())
                    .output();
            copies.put(node.output(), last);
        }
        return last;
    }

    private boolean isClosed(GraphIndex survey) {
        Set<String> inner = new HashSet<>();
        String last = convolution.node().output();
        for (Node node : activation) {
            inner.add(last);
            last = node.output();
            if (!node.reads().stream().allMatch(read -> inner.contains(read) || isScalar(read, survey))) {
                return false;
            }
        }
        return inner.stream().allMatch(value -> survey.isOnlyFor(value, activation));
    }

    private static boolean isScalar(String value, GraphIndex survey) {
        return survey.constant(value)
                .filter(tensor -> tensor.count() == 1 && tensor.rank() <= 1)
                .isPresent();
    }
}

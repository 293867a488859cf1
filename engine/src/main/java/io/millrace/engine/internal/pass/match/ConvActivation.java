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
 * A convolution and the activation after it, where nothing else consumes the values between them.
 *
 * @param activation elementwise nodes, in topological order; there may be none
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

    /** The convolution and activation that produce a value. */
    public static Optional<ConvActivation> producing(String value, GraphIndex index) {
        Deque<Node> activation = new ArrayDeque<>();
        Optional<Node> producer = index.producer(value);
        while (producer.isPresent()
                && ELEMENTWISE.contains(producer.get().op())
                && activation.size() < MAX_ACTIVATION_NODES) {
            activation.addFirst(producer.get());
            // For x * f(x), follow f(x): that path visits every node of the activation.
            List<Node> operands = producer.get().inputs().stream()
                    .flatMap(input -> index.producer(input).stream())
                    .toList();
            producer = operands.stream()
                    .filter(one ->
                            operands.stream().noneMatch(other -> other.inputs().contains(one.output())))
                    .findFirst();
        }
        return producer.flatMap(node -> Convolution.of(node, index))
                .map(convolution -> new ConvActivation(convolution, List.copyOf(activation)))
                .filter(layer -> layer.isSelfContained(index));
    }

    /** Adds a copy of the activation, applied to another value of any shape. */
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

    private boolean isSelfContained(GraphIndex index) {
        Set<String> inner = new HashSet<>();
        String last = convolution.node().output();
        for (Node node : activation) {
            inner.add(last);
            last = node.output();
            if (!node.reads().stream().allMatch(read -> inner.contains(read) || isScalar(read, index))) {
                return false;
            }
        }
        return inner.stream().allMatch(value -> index.isConsumedOnlyBy(value, activation));
    }

    private static boolean isScalar(String value, GraphIndex index) {
        return index.constant(value)
                .filter(tensor -> tensor.count() == 1 && tensor.rank() <= 1)
                .isPresent();
    }
}

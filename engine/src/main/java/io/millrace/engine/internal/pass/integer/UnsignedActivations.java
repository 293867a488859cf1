package io.millrace.engine.internal.pass.integer;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.DataType;
import java.util.List;
import java.util.Optional;

/**
 * Shifts signed activations by 128, to the unsigned bytes that x86's kernels take. The runtime does that only for a value
 * with one consumer, and leaves the layers around the others in floats.
 */
final class UnsignedActivations {
    private UnsignedActivations() {}

    static GraphIndex apply(GraphIndex index) {
        return index.rewrite(node -> Optional.of(node)
                .flatMap(either ->
                        either.op().equals("DequantizeLinear") ? index.producer(either.input(0)) : Optional.of(either))
                .filter(quantise -> isShifted(quantise, index))
                .flatMap(quantise -> signedZeroPoint(node, index))
                .map(zeroPoint -> graph -> graph.add(node.without("output_dtype")
                        .withInputs(List.of(
                                node.input(0), node.input(1), graph.scalar(DataType.UINT8, zeroPoint + 128))))));
    }

    private static boolean isShifted(Node node, GraphIndex index) {
        if (!node.op().equals("QuantizeLinear") || index.constant(node.input(0)).isPresent()) {
            return false;
        }
        List<Node> consumers = index.consumers(node.output());
        return signedZeroPoint(node, index).isPresent()
                && index.isConsumedOnlyBy(node.output(), consumers)
                && consumers.stream()
                        .allMatch(consumer -> consumer.op().equals("DequantizeLinear")
                                && signedZeroPoint(consumer, index).isPresent());
    }

    private static Optional<Double> signedZeroPoint(Node node, GraphIndex index) {
        return Quantiser.scalar(node.input(2), DataType.INT8, index);
    }
}

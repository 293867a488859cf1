package io.millrace.engine.internal.pass.integer;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.Optional;

/**
 * Replaces {@code ConvInteger}, which dynamic quantisation writes, and whose kernel is many times slower than a float
 * convolution. A wide layer becomes an integer matrix product, and a narrow one a float convolution of whole numbers.
 */
public final class LowerConvInteger {
    /** The first opset with {@code Range}, and with a value to pad with as an input. */
    private static final int MIN_OPSET = 11;
    /** A sum of this many products of bytes is exact in {@code float32}. */
    private static final int MAX_FLOAT_PRODUCTS = (1 << 24) / (255 * 255);

    private LowerConvInteger() {}

    public static GraphIndex apply(GraphIndex index) {
        return index.rewrite(node -> index.constant(node.input(1))
                .filter(weights ->
                        node.op().equals("ConvInteger") && index.graph().opset() >= MIN_OPSET)
                .filter(weights -> weights.rank() == 4 && weights.count() > 0 && hasUnsignedInput(node, index))
                .filter(weights ->
                        Patches.suit(node, weights) || weights.count() / weights.length(0) <= MAX_FLOAT_PRODUCTS)
                .flatMap(weights -> (node.input(3).isEmpty()
                                ? Optional.of(0.0)
                                : Quantiser.scalar(node.input(3), weights.type(), index))
                        .map(zeroPoint -> graph -> add(graph, node, weights, zeroPoint))));
    }

    private static boolean hasUnsignedInput(Node node, GraphIndex index) {
        return index.spec(node.input(0)).type() == DataType.UINT8;
    }

    private static void add(GraphBuilder graph, Node node, Tensor weights, double weightZero) {
        String inputZero = node.input(2).isEmpty() ? graph.scalar(DataType.UINT8, 0) : node.input(2);
        if (Patches.suit(node, weights)) {
            // VNNI multiplies unsigned bytes by signed ones.
            int shift = weights.type() == DataType.UINT8 ? 128 : 0;
            String sums = graph.add(
                    "MatMulInteger",
                    Patches.of(graph, node, weights, node.input(0), inputZero),
                    graph.constant(Patches.matrix(less(weights, shift).cast(DataType.INT8))),
                    inputZero,
                    graph.scalar(DataType.INT8, weightZero - shift));
            graph.node("Transpose", sums).with("perm", new int[] {0, 3, 1, 2}).writing(node.output());
        } else {
            String centred = graph.add("DequantizeLinear", node.input(0), graph.scalar(1), inputZero);
            String sums = graph.node("Conv", centred, graph.constant(less(weights, weightZero)))
                    .withAttributesOf(node)
                    .output();
            graph.node("Cast", sums).with("to", DataType.INT32).writing(node.output());
        }
    }

    private static Tensor less(Tensor weights, double amount) {
        float[] values = weights.cast(DataType.FLOAT32).floats();
        for (int i = 0; i < values.length; i++) {
            values[i] -= (float) amount;
        }
        return Tensor.of(values, weights.shape());
    }
}

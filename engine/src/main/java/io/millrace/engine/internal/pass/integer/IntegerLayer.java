package io.millrace.engine.internal.pass.integer;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.ChannelAffine;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;

/**
 * A convolution or matrix product of quantised values. Each of its results is {@code sum * scale + offset}, where the
 * sum is over the products of the weights' bytes and the input's bytes less their zero point.
 */
record IntegerLayer(Quantised input, IntegerWeights weights, Tensor bias) {
    /** The products' sum must still fit in 32 bits beside a bias of this size. */
    private static final double MAX_BIAS = 1 << 30;

    /** Adds an exact product of the rows of a value and a matrix of this layer's weights, as floats. */
    String multiply(GraphBuilder graph, String rows, Tensor matrix) {
        return graph.add(
                "com.microsoft:MatMulIntegerToFloat",
                rows,
                graph.constant(matrix),
                graph.scalar(1),
                graph.floats(perFilter(this::scale)),
                input.zeroPoint(graph),
                graph.scalar(DataType.INT8, 0),
                graph.floats(perFilter(this::offset)));
    }

    /** Adds a convolution that gives a quantiser's bytes before its clamp, unless its bias would overflow. */
    Optional<String> convolve(GraphBuilder graph, Node conv, Quantiser output) {
        ChannelAffine toLevels = output.toLevels();
        // A filter of zeros has no scale, so its bias gets one.
        float[] scales = perFilter(filter -> scale(filter) == 0 ? 1.0 / 1024 : scale(filter) * toLevels.scale(filter));
        long[] biases = new long[scales.length];
        for (int filter = 0; filter < scales.length; filter++) {
            double steps = (toLevels.apply(filter, offset(filter)) - output.zeroPoint()) / scales[filter];
            if (!(Math.abs(steps) < MAX_BIAS)) {
                return Optional.empty();
            }
            biases[filter] = Math.round(steps);
        }
        return Optional.of(graph.node(
                        "QLinearConv",
                        input.bytes(),
                        graph.scalar(1),
                        input.zeroPoint(graph),
                        graph.constant(weights.bytes()),
                        graph.floats(scales),
                        graph.scalar(DataType.INT8, 0),
                        graph.scalar(1),
                        graph.scalar(DataType.UINT8, output.zeroPoint()),
                        graph.constant(Tensor.of(biases, biases.length).cast(DataType.INT32)))
                .withAttributesOf(conv)
                .output());
    }

    /** Only a depthwise layer's input may have levels for each channel, which are then its filters' too. */
    private double scale(int filter) {
        return weights.scales()[filter] * input.levels().scale(filter);
    }

    private double offset(int filter) {
        double atZeroPoint = input.levels().apply(filter, input.zeroPoint());
        return bias.getDouble(filter) + atZeroPoint * weights.scales()[filter] * (double) weights.sum(filter);
    }

    private float[] perFilter(IntToDoubleFunction value) {
        float[] values = new float[weights.scales().length];
        for (int filter = 0; filter < values.length; filter++) {
            values[filter] = (float) value.applyAsDouble(filter);
        }
        return values;
    }
}

package io.millrace.engine.internal.pass.integer;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * Turns a convolution of bytes into a matrix product (im2col). The runtime's integer convolution is fast only where it
 * gives bytes, but its matrix product also gives the exact sums.
 */
final class Patches {
    /** With fewer channels, copying a patch pixel by pixel takes longer than convolving in floats. */
    private static final int MIN_CHANNELS = 32;

    private Patches() {}

    /** Whether that is possible and pays, for weights {@code [outputs, inputs, height, width]}. */
    static boolean suit(Node conv, Tensor weights) {
        return conv.integer("group", 1) == 1
                && !conv.text("auto_pad", "").startsWith("SAME")
                && (isPointwise(conv, weights) || weights.length(1) >= MIN_CHANNELS);
    }

    /** The weights as {@code [patch, outputs]}. */
    static Tensor matrix(Tensor weights) {
        return weights.transpose(2, 3, 1, 0).reshape(weights.count() / weights.length(0), weights.length(0));
    }

    /** {@code [batch, rows, columns, patch]}, from an NCHW value that is padded with its zero point. */
    static String of(GraphBuilder graph, Node conv, Tensor weights, String bytes, String zeroPoint) {
        String pixels = graph.transpose(bytes, 0, 2, 3, 1);
        if (isPointwise(conv, weights)) {
            return pixels;
        }
        long[] pads = conv.integers("pads", 0, 0, 0, 0);
        long[] strides = conv.integers("strides", 1, 1);
        long[] dilations = conv.integers("dilations", 1, 1);
        int height = weights.length(2);
        int width = weights.length(3);
        String padded = graph.add("Pad", pixels, graph.ints(0, pads[0], pads[1], 0, 0, pads[2], pads[3], 0), zeroPoint);
        String shape = graph.add("Shape", padded);
        String rowLength = graph.gather(shape, graph.index(2), 0);
        String tops = starts(graph, graph.gather(shape, graph.index(1), 0), (height - 1) * dilations[0], strides[0]);
        String lefts = starts(graph, rowLength, (width - 1) * dilations[1], strides[1]);
        long[] down = LongStream.range(0, (long) height * width)
                .map(tap -> tap / width * dilations[0])
                .toArray();
        long[] across = LongStream.range(0, down.length)
                .map(tap -> tap % width * dilations[1])
                .toArray();
        String taps = graph.add("Add", graph.add("Mul", graph.ints(down), rowLength), graph.ints(across));
        String firstRow = graph.reshape(graph.add("Add", lefts, taps), -1);
        String indices = graph.add(
                "Add",
                graph.cast(graph.add("Mul", tops, rowLength), DataType.INT32),
                graph.cast(firstRow, DataType.INT32));
        // A reshape cannot infer a length where the batch is empty, and the runtime has it infer a lone computed one.
        String batch = graph.slice(shape, 0, 0, 1);
        String area = graph.add("Mul", graph.slice(shape, 0, 1, 2), rowLength);
        String inOneRow = graph.add("Reshape", padded, graph.concat(0, batch, area, graph.ints(weights.length(1))));
        String columns = graph.slice(graph.add("Shape", lefts), 0, 0, 1);
        return graph.add(
                "Reshape",
                graph.gather(inOneRow, indices, 1),
                graph.concat(0, batch, graph.ints(0), columns, graph.ints((long) down.length * weights.length(1))));
    }

    /** A column of the positions along an axis at which a patch starts. */
    private static String starts(GraphBuilder graph, String length, long reach, long stride) {
        String limit = graph.add("Sub", length, graph.index(reach));
        return graph.reshape(graph.add("Range", graph.index(0), limit, graph.index(stride)), -1, 1);
    }

    private static boolean isPointwise(Node conv, Tensor weights) {
        return weights.length(2) * weights.length(3) == 1
                && Arrays.stream(conv.integers("strides")).allMatch(stride -> stride == 1)
                && Arrays.stream(conv.integers("pads")).allMatch(pad -> pad == 0);
    }
}

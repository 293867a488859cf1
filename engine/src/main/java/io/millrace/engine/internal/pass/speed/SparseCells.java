package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.pass.match.ConvActivation;
import io.millrace.engine.internal.pass.match.Convolution;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A subset of a feature map's cells, chosen at run time. It evaluates convolutions at only those cells.
 *
 * @param mask {@code float32[1, 1, height, width]}: 1 at a chosen cell and 0 elsewhere
 * @param indices the flat indices of the chosen cells, in row-major order
 */
record SparseCells(GraphBuilder graph, String mask, String indices) {
    static SparseCells where(GraphBuilder graph, String mask) {
        return new SparseCells(graph, mask, graph.reshape(graph.add("NonZero", graph.reshape(mask, -1)), -1));
    }

    /** {@code float32[cells, 2]}: each cell's row and column. */
    String positions() {
        String both = graph.gather(graph.add("NonZero", mask), graph.ints(2, 3), 0);
        return graph.cast(graph.transpose(both, 1, 0), DataType.FLOAT32);
    }

    /** Gathers {@code float32[cells, channels]} from a dense feature map. */
    String gather(String map) {
        String planes = graph.node("Flatten", map).with("axis", 2).output();
        return graph.cast(graph.transpose(graph.gather(planes, indices, 1), 1, 0), DataType.FLOAT32);
    }

    /**
     * The same result as {@link #gather}, but convolutions that feed only this map are evaluated only where they are
     * needed.
     */
    String compute(String map, GraphIndex index) {
        return ConvActivation.producing(map, index)
                .filter(layer -> layer.convolution().isSizePreserving(1)
                        || layer.convolution().isSizePreserving(3))
                .map(layer -> compute(layer, index))
                .orElseGet(() -> gather(map));
    }

    private String compute(ConvActivation layer, GraphIndex index) {
        Convolution conv = layer.convolution();
        SparseCells needed = conv.isSizePreserving(1) ? this : dilated();
        String rows = index.soleConsumer(conv.input()).isPresent()
                ? needed.compute(conv.input(), index)
                : needed.gather(conv.input());
        String patches = conv.isSizePreserving(1) ? rows : patches(needed, rows, conv.inputsPerGroup());
        String weights = graph.reshape(graph.transpose(conv.node().input(1), 2, 3, 1, 0), -1, conv.outputChannels());
        return layer.activate(
                graph, graph.add("Add", graph.add("MatMul", patches, weights), graph.constant(conv.bias())));
    }

    /** These cells and their eight neighbours. */
    private SparseCells dilated() {
        return where(
                graph,
                graph.node("MaxPool", mask)
                        .with("kernel_shape", new long[] {3, 3})
                        .with("pads", new long[] {1, 1, 1, 1})
                        .output());
    }

    /** im2col: {@code [cells, 9 * channels]} from the values at the dilated cells, with zeros outside the map. */
    private String patches(SparseCells dilated, String rows, int channels) {
        // A cumulative sum numbers the mask's cells from 1. A one-hot convolution then reads each neighbour's number,
        // or 0 outside.
        String counted = graph.add("CumSum", graph.reshape(dilated.mask, -1), graph.scalar(DataType.INT64, 0));
        float[] eachNeighbour = new float[81];
        IntStream.range(0, 9).forEach(neighbour -> eachNeighbour[neighbour * 10] = 1);
        String numbers = graph.node(
                        "Conv",
                        graph.add("Reshape", counted, graph.add("Shape", mask)),
                        graph.constant(Tensor.of(eachNeighbour, 9, 1, 3, 3)))
                .with("pads", new long[] {1, 1, 1, 1})
                .output();
        String padded = graph.concat(0, List.of(graph.constant(Tensor.zeros(DataType.FLOAT32, 1, channels)), rows));
        return graph.reshape(graph.gather(padded, graph.cast(gather(numbers), DataType.INT64), 0), -1, 9L * channels);
    }
}

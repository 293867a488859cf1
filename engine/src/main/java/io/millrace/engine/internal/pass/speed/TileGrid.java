package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Splits NHWC feature maps into Winograd's input tiles, and merges the output tiles. Sizes are computed in the graph,
 * so they may be dynamic; the runtime folds static ones at load.
 *
 * <p>An extent is an {@code int64} vector of batch size, height and width.
 */
final class TileGrid {
    /** A tile of the input is this much larger than one of the output. */
    private static final int OVERLAP = 2;

    private final GraphBuilder graph;
    private final WinogradTiling tiling;
    private final long[] pads;
    private final String output;
    private final String tiles;

    /** The output's extent, rounded up to whole tiles. */
    private final String covered;

    /**
     * The grid for a convolution.
     *
     * @param input the extent of its input
     * @param pads above, to the left, below and to the right
     */
    TileGrid(GraphBuilder graph, WinogradTiling tiling, String input, long[] pads) {
        this.graph = graph;
        this.tiling = tiling;
        this.pads = pads;
        long height = tiling.vertical().outputs();
        long width = tiling.horizontal().outputs();
        String tile = graph.ints(1, height, width);
        output = graph.add("Add", input, graph.ints(0, pads[0] + pads[2] - OVERLAP, pads[1] + pads[3] - OVERLAP));
        // The runtime's MatMul refuses an empty batch, so one item of zeros is added to it.
        String filled = graph.add("Add", output, graph.cast(graph.add("Equal", output, graph.ints(0)), DataType.INT64));
        tiles = graph.add("Div", graph.add("Add", filled, graph.ints(0, height - 1, width - 1)), tile);
        covered = graph.add("Mul", tiles, tile);
    }

    /** Gives {@code [items, tiles down, tiles across, a tile's height, a tile's width, channels]}. */
    String split(String pictures, long channels) {
        String after = graph.add("Add", graph.add("Sub", covered, output), graph.ints(0, pads[2], pads[3]));
        String padded = graph.add(
                "Pad", pictures, graph.concat(0, List.of(graph.ints(0, pads[0], pads[1], 0), after, graph.ints(0))));
        String coveredWidth = graph.gather(covered, graph.index(2), 0);
        String ys = positions(graph.gather(covered, graph.index(1), 0), tiling.vertical());
        String xs = positions(coveredWidth, tiling.horizontal());
        String rowStarts = graph.add("Mul", ys, graph.add("Add", coveredWidth, graph.index(OVERLAP)));
        String pixels = graph.add(
                "Add",
                graph.reshape(rowStarts, -1, 1, tiling.vertical().products(), 1),
                graph.reshape(xs, -1, 1, tiling.horizontal().products()));
        return graph.gather(graph.reshape(padded, 0, -1, channels), pixels, 1);
    }

    /** Gives the output's pictures, from tiles in the order of {@link #split}. */
    String merge(String results, long channels) {
        String strips = graph.concat(
                0,
                List.of(
                        graph.ints(-1),
                        graph.gather(tiles, graph.ints(2), 0),
                        graph.ints(
                                tiling.vertical().outputs(), tiling.horizontal().outputs() * channels)));
        String rows = graph.transpose(graph.add("Reshape", results, strips), 0, 2, 1, 3);
        String pictures = graph.add("Reshape", rows, graph.concat(0, List.of(covered, graph.ints(channels))));
        return graph.add("Slice", pictures, graph.ints(0, 0, 0), output);
    }

    /** The input index of each position of each tile along one axis: {@code [tiles, positions]}. */
    private String positions(String length, WinogradFilter filter) {
        String starts = graph.add("Range", graph.index(0), length, graph.index(filter.outputs()));
        return graph.add(
                "Add",
                graph.reshape(starts, -1, 1),
                graph.ints(LongStream.range(0, filter.products()).toArray()));
    }
}

package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Cuts pictures into Winograd's tiles, and joins the tiles of the result. Channels are last. The graph does the
 * arithmetic on sizes, so they may be free; where they are fixed, the runtime does it once, at load.
 *
 * <p>An extent is an {@code int64} vector of items, height and width.
 */
final class TileGrid {
    /** A tile of the input is this much larger than one of the output. */
    private static final int OVERLAP = 2;

    private final GraphBuilder graph;
    private final WinogradTiling tiling;
    private final long[] pads;
    private final String output;
    private final String tiles;

    /** The output's extent, with what overhangs it in the last tiles. */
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
        long height = tiling.down().outputs();
        long width = tiling.across().outputs();
        String tile = graph.ints(1, height, width);
        output = graph.add("Add", input, graph.ints(0, pads[0] + pads[2] - OVERLAP, pads[1] + pads[3] - OVERLAP));
        // The runtime multiplies no empty batch, so that gets an item of zeros.
        String filled = graph.add("Add", output, graph.cast(graph.add("Equal", output, graph.ints(0)), DataType.INT64));
        tiles = graph.add("Div", graph.add("Add", filled, graph.ints(0, height - 1, width - 1)), tile);
        covered = graph.add("Mul", tiles, tile);
    }

    /** Gives {@code [items, tiles down, tiles across, a tile's height, a tile's width, channels]}. */
    String cut(String pictures, long channels) {
        String after = graph.add("Add", graph.add("Sub", covered, output), graph.ints(0, pads[2], pads[3]));
        String padded = graph.add(
                "Pad", pictures, graph.concat(0, List.of(graph.ints(0, pads[0], pads[1], 0), after, graph.ints(0))));
        String coveredWidth = graph.gather(covered, graph.index(2), 0);
        String ys = places(graph.gather(covered, graph.index(1), 0), tiling.down());
        String xs = places(coveredWidth, tiling.across());
        String rowStarts = graph.add("Mul", ys, graph.add("Add", coveredWidth, graph.index(OVERLAP)));
        String pixels = graph.add(
                "Add",
                graph.reshape(rowStarts, -1, 1, tiling.down().products(), 1),
                graph.reshape(xs, -1, 1, tiling.across().products()));
        return graph.gather(graph.reshape(padded, 0, -1, channels), pixels, 1);
    }

    /** Gives the output's pictures, from tiles in the order of {@link #cut}. */
    String join(String results, long channels) {
        String strips = graph.concat(
                0,
                List.of(
                        graph.ints(-1),
                        graph.gather(tiles, graph.ints(2), 0),
                        graph.ints(tiling.down().outputs(), tiling.across().outputs() * channels)));
        String rows = graph.transpose(graph.add("Reshape", results, strips), 0, 2, 1, 3);
        String pictures = graph.add("Reshape", rows, graph.concat(0, List.of(covered, graph.ints(channels))));
        return graph.add("Slice", pictures, graph.ints(0, 0, 0), output);
    }

    /** Along one axis, where each place of each tile lies: {@code [tiles, places]}. */
    private String places(String length, WinogradFilter filter) {
        String starts = graph.add("Range", graph.index(0), length, graph.index(filter.outputs()));
        return graph.add(
                "Add",
                graph.reshape(starts, -1, 1),
                graph.ints(LongStream.range(0, filter.products()).toArray()));
    }
}

package io.millrace.engine.internal.pass;

import io.millrace.engine.tensor.Tensor;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How Winograd covers a convolution's output: a filter for each axis, and so the size of a tile.
 *
 * @param height of the output
 * @param width of the output
 */
record Tiling(MinimalFilter down, MinimalFilter across, int height, int width) {
    private static final int TAPS = 9;

    /** The runtime multiplies this many tiles at once, so fewer take as long. */
    private static final int LANES = 16;

    /** A weight takes as long to come from memory as to be multiplied with this many tiles, and the two overlap. */
    private static final int TILES_PER_READ = 32;

    /** These products are slower than those of the runtime's own convolution. */
    private static final double PRODUCT_COST = 1.25;

    /** Moving and transforming one number takes about as long as this many multiplications. */
    private static final double PRODUCTS_PER_MOVE = 110;

    /** Every tile size, in a fixed order. */
    static Stream<Tiling> all(int height, int width) {
        List<MinimalFilter> filters = IntStream.rangeClosed(2, MinimalFilter.MAX_OUTPUTS)
                .mapToObj(MinimalFilter::new)
                .toList();
        return filters.stream()
                .flatMap(down -> filters.stream().map(across -> new Tiling(down, across, height, width)));
    }

    /** The products of one tile, for one pair of channels. */
    int products() {
        return down.products() * across.products();
    }

    int tiles() {
        return down.tiles(height) * across.tiles(width);
    }

    /** The time as a share of the direct convolution's, estimated from shapes alone so that every machine agrees. */
    double relativeCost(int inputsPerGroup, int outputsPerGroup) {
        double moves = PRODUCTS_PER_MOVE * (1.0 / inputsPerGroup + 1.0 / outputsPerGroup);
        int lanes = (tiles() + LANES - 1) / LANES * LANES;
        return products()
                * (PRODUCT_COST * Math.max(lanes, TILES_PER_READ) + tiles() * moves)
                / ((double) TAPS * height * width);
    }

    /** The transformed weights, {@code [outputs, inputs]} for each place in a tile, each made when it is reached. */
    Stream<Tensor> spectra(Tensor weights) {
        float[] all = weights.floats();
        float[][] taps = new float[TAPS][all.length / TAPS];
        for (int i = 0; i < all.length; i++) {
            taps[i % TAPS][i / TAPS] = all[i];
        }
        return IntStream.range(0, products())
                .mapToObj(place -> spectrum(taps, place))
                .map(sum -> Tensor.of(sum, weights.length(0), weights.length(1)));
    }

    private float[] spectrum(float[][] taps, int place) {
        float[] sum = new float[taps[0].length];
        for (int tap = 0; tap < TAPS; tap++) {
            float share = (float)
                    (down.tap(place / across.products(), tap / 3) * across.tap(place % across.products(), tap % 3));
            float[] plane = taps[tap];
            for (int i = 0; i < sum.length; i++) {
                sum[i] += share * plane[i];
            }
        }
        return sum;
    }

    /** How many pixels the input has, with these {@code pads} around it. */
    long inputPixels(long[] pads) {
        return (height + 2 - pads[0] - pads[2]) * (width + 2 - pads[1] - pads[3]);
    }

    /**
     * For each place in a tile, group and tile, its row in an input of {@code [pixels * groups, channels]}. Places
     * outside the picture get the row after the last.
     *
     * @param pads above, to the left, below and to the right
     */
    Tensor inputRows(int groups, long[] pads) {
        long inputHeight = height + 2 - pads[0] - pads[2];
        long inputWidth = width + 2 - pads[1] - pads[3];
        long[] rows = new long[products() * groups * tiles()];
        for (int i = 0; i < rows.length; i++) {
            int tile = i % tiles();
            int place = i / tiles() / groups;
            long y = tile / across.tiles(width) * down.outputs() + place / across.products() - pads[0];
            long x = tile % across.tiles(width) * across.outputs() + place % across.products() - pads[1];
            rows[i] = y >= 0 && y < inputHeight && x >= 0 && x < inputWidth
                    ? (y * inputWidth + x) * groups + i / tiles() % groups
                    : inputPixels(pads) * groups;
        }
        return Tensor.of(rows, rows.length);
    }

    /** For each output pixel and group, its row in a result that is ordered by place in a tile, group and tile. */
    Tensor outputRows(int groups) {
        long[] rows = new long[height * width * groups];
        for (int i = 0; i < rows.length; i++) {
            int y = i / groups / width;
            int x = i / groups % width;
            long place = (long) y % down.outputs() * across.outputs() + x % across.outputs();
            int tile = y / down.outputs() * across.tiles(width) + x / across.outputs();
            rows[i] = (place * groups + i % groups) * tiles() + tile;
        }
        return Tensor.of(rows, rows.length);
    }
}

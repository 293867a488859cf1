package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.tensor.Tensor;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How Winograd covers a convolution's output: a filter for each axis, and so the size of a tile.
 *
 * @param height that the output has, or usually has
 * @param width likewise
 */
record WinogradTiling(WinogradFilter down, WinogradFilter across, int height, int width) {
    private static final int TAPS = 9;

    /** Fetching a weight from memory takes about as long as multiplying it with this many tiles. */
    private static final int TILES_PER_READ = 10;

    /** Moving and transforming one number takes about as long as this many multiplications. */
    private static final double PRODUCTS_PER_MOVE = 80;

    /** The same where a layer's values are too many for the caches. */
    private static final double PRODUCTS_PER_FAR_MOVE = 170;

    private static final long CACHED_VALUES = 1 << 19;

    /** Every tile size, in a fixed order. */
    static Stream<WinogradTiling> all(int height, int width) {
        List<WinogradFilter> filters = IntStream.rangeClosed(2, WinogradFilter.MAX_OUTPUTS)
                .mapToObj(WinogradFilter::new)
                .toList();
        return filters.stream()
                .flatMap(down -> filters.stream().map(across -> new WinogradTiling(down, across, height, width)));
    }

    /** The products of one tile, for one pair of channels. */
    int products() {
        return down.products() * across.products();
    }

    private int tiles() {
        return down.tiles(height) * across.tiles(width);
    }

    /** The time as a share of the direct convolution's, estimated from shapes alone so that every machine agrees. */
    double relativeCost(int inputsPerGroup, int outputsPerGroup, int groups) {
        boolean cached = (long) height * width * groups * Math.max(inputsPerGroup, outputsPerGroup) <= CACHED_VALUES;
        double moves =
                (cached ? PRODUCTS_PER_MOVE : PRODUCTS_PER_FAR_MOVE) * (1.0 / inputsPerGroup + 1.0 / outputsPerGroup);
        return products() * (TILES_PER_READ + tiles() * (1 + moves)) / ((double) TAPS * height * width);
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

    /** A bias for each place in a tile: all of it goes to the one product that reaches every output whole. */
    Tensor biases(Tensor bias) {
        float[] own = bias.floats();
        float[] all = new float[products() * own.length];
        int place = WinogradFilter.AT_ONE * across.products() + WinogradFilter.AT_ONE;
        System.arraycopy(own, 0, all, place * own.length, own.length);
        return Tensor.of(all, all.length);
    }
}

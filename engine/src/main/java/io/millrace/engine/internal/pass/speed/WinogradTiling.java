package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.internal.runtime.Processor;
import io.millrace.engine.tensor.Tensor;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The tile size for one convolution, as a 1-D Winograd filter for each axis.
 *
 * @param height the output's height, or its hint if it is dynamic
 * @param width the output's width, or its hint
 */
record WinogradTiling(WinogradFilter vertical, WinogradFilter horizontal, int height, int width) {
    private static final int TAPS = 9;

    /** Reading a weight from memory takes about as long as multiplying it with this many tiles. */
    private static final int TILES_PER_READ = 10;

    /** Moving and transforming one number takes about as long as this many multiplications. */
    private static final double PRODUCTS_PER_MOVE = 80;

    /** The same cost for a layer whose activations do not fit in the CPU's caches. */
    private static final double PRODUCTS_PER_FAR_MOVE = 170;

    private static final long CACHED_VALUES = 1 << 19;

    /** Every tile size, in a fixed order. */
    static Stream<WinogradTiling> all(int height, int width) {
        List<WinogradFilter> filters = IntStream.rangeClosed(2, WinogradFilter.MAX_OUTPUTS)
                .mapToObj(WinogradFilter::new)
                .toList();
        return filters.stream().flatMap(vertical -> filters.stream()
                .map(horizontal -> new WinogradTiling(vertical, horizontal, height, width)));
    }

    /** The products of one tile, for one pair of channels. */
    int products() {
        return vertical.products() * horizontal.products();
    }

    private int tiles() {
        return vertical.tiles(height) * horizontal.tiles(width);
    }

    /** The time relative to direct convolution. It is estimated from shapes, so that it does not depend on the load. */
    double relativeCost(int inputsPerGroup, int outputsPerGroup, int groups, Processor processor) {
        boolean cached = (long) height * width * groups * Math.max(inputsPerGroup, outputsPerGroup) <= CACHED_VALUES;
        double moves =
                (cached ? PRODUCTS_PER_MOVE : PRODUCTS_PER_FAR_MOVE) * (1.0 / inputsPerGroup + 1.0 / outputsPerGroup);
        double speed = directSpeed(processor);
        return products() * (speed * TILES_PER_READ + tiles() * (1 + speed * moves)) / ((double) TAPS * height * width);
    }

    /** What moving a number costs beside a direct convolution's multiplication, relative to AVX2. */
    private static double directSpeed(Processor processor) {
        return switch (processor) {
            // An estimate, from its twice as wide multiplier.
            case AVX512 -> 2;
            // Fitted on layers of 64 to 512 channels.
            case ZEN4 -> 1.4;
            case AVX2, OTHER -> 1;
        };
    }

    /** The transformed weights, {@code [outputs, inputs]} for each position in a tile, computed lazily. */
    Stream<Tensor> transformWeights(Tensor weights) {
        float[] all = weights.floats();
        float[][] taps = new float[TAPS][all.length / TAPS];
        for (int i = 0; i < all.length; i++) {
            taps[i % TAPS][i / TAPS] = all[i];
        }
        return IntStream.range(0, products())
                .mapToObj(position -> transformAt(taps, position))
                .map(sum -> Tensor.of(sum, weights.length(0), weights.length(1)));
    }

    private float[] transformAt(float[][] taps, int position) {
        float[] sum = new float[taps[0].length];
        for (int tap = 0; tap < TAPS; tap++) {
            float factor = (float) (vertical.tap(position / horizontal.products(), tap / 3)
                    * horizontal.tap(position % horizontal.products(), tap % 3));
            float[] plane = taps[tap];
            for (int i = 0; i < sum.length; i++) {
                sum[i] += factor * plane[i];
            }
        }
        return sum;
    }

    /** The bias in the Winograd domain. It all goes to the one position that every output takes with a factor of 1. */
    Tensor biases(Tensor bias) {
        float[] own = bias.floats();
        float[] all = new float[products() * own.length];
        int position = WinogradFilter.AT_ONE * horizontal.products() + WinogradFilter.AT_ONE;
        System.arraycopy(own, 0, all, position * own.length, own.length);
        return Tensor.of(all, all.length);
    }
}

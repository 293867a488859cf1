package io.millrace.engine.image;

import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * A picture's pixels, as their decoder left them. A {@link Picture} is a view of them: an origin and a step along each
 * axis, counted in the bytes of {@link #bgr}.
 */
sealed interface Raster permits Raster.Packed, Yuv420 {
    /** One of a view's three channels. Its sample at (x, y) is the byte at {@code row(y) + column(x)}. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Channel(byte[] samples, IntUnaryOperator row, IntUnaryOperator column) {}

    /** Blue, green and red for each pixel, row by row. */
    byte[] bgr();

    List<Channel> channels(int origin, int stepX, int stepY);

    /** Turns a run of samples of the three channels into blue, green and red, in place. */
    void toBgr(int[][] samples, int from, int to);

    /** The pixels of a picture file. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Packed(byte[] bgr) implements Raster {
        @Override
        public List<Channel> channels(int origin, int stepX, int stepY) {
            return List.of(
                    channel(origin, stepX, stepY),
                    channel(origin + 1, stepX, stepY),
                    channel(origin + 2, stepX, stepY));
        }

        @Override
        public void toBgr(int[][] samples, int from, int to) {}

        private Channel channel(int origin, int stepX, int stepY) {
            return new Channel(bgr, y -> origin + y * stepY, x -> x * stepX);
        }
    }
}

package io.millrace.engine.image;

import io.millrace.engine.Internal;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A video frame's pixels: a plane of luma, and two of chroma at half its width and height. A model's input is sampled
 * straight from the planes. The whole frame is converted to RGB only if something asks for that, such as a drawing.
 *
 * @hidden
 */
@Internal
public final class Yuv420 implements Raster {
    private static final int BITS = 16;
    private static final int NO_COLOUR = 128;

    /** What red and blue contribute to luma. */
    public enum Matrix {
        BT601(0.299, 0.114),
        BT709(0.2126, 0.0722);

        private final double red;
        private final double blue;

        Matrix(double red, double blue) {
            this.red = red;
            this.blue = blue;
        }
    }

    private final byte[] planes;
    private final int width;
    private final int height;
    private final int black;
    private final int lumaGain;
    private final int blueByU;
    private final int greenByU;
    private final int greenByV;
    private final int redByV;
    private byte @Nullable [] bgr;

    /**
     * Takes over the planes Y, U and V, without padding, of a frame whose width and height are even.
     *
     * @param fullRange whether the samples run from 0 to 255, and not from 16 to 235 or 240
     */
    public Yuv420(byte[] planes, int width, int height, Matrix matrix, boolean fullRange) {
        Objects.checkFromIndexSize(0, 3L * width * height / 2, planes.length);
        this.planes = planes;
        this.width = width;
        this.height = height;
        double chromaGain = fullRange ? 2 : 2 * 255.0 / 224;
        double green = 1 - matrix.red - matrix.blue;
        black = fullRange ? 0 : 16;
        lumaGain = fixedPoint(fullRange ? 1 : 255.0 / 219);
        blueByU = fixedPoint(chromaGain * (1 - matrix.blue));
        greenByU = fixedPoint(chromaGain * (1 - matrix.blue) * matrix.blue / green);
        greenByV = fixedPoint(chromaGain * (1 - matrix.red) * matrix.red / green);
        redByV = fixedPoint(chromaGain * (1 - matrix.red));
    }

    /** The frame, turned by an EXIF orientation. */
    public Picture picture(int orientation) {
        return new Picture(this, width, height).upright(orientation);
    }

    @Override
    public synchronized byte[] bgr() {
        if (bgr == null) {
            bgr = convertAll();
        }
        return bgr;
    }

    @Override
    public List<Channel> channels(int origin, int stepX, int stepY) {
        int lumaBytes = width * height;
        return List.of(
                channel(0, 0, origin, stepX, stepY),
                channel(lumaBytes, 1, origin, stepX, stepY),
                channel(lumaBytes + lumaBytes / 4, 1, origin, stepX, stepY));
    }

    @Override
    public void toBgr(int[][] samples, int from, int to) {
        int[] first = samples[0];
        int[] second = samples[1];
        int[] third = samples[2];
        for (int x = from; x < to; x++) {
            int luma = (first[x] - black) * lumaGain + (1 << (BITS - 1));
            int u = second[x] - NO_COLOUR;
            int v = third[x] - NO_COLOUR;
            first[x] = level(luma + blueByU * u);
            second[x] = level(luma - greenByU * u - greenByV * v);
            third[x] = level(luma + redByV * v);
        }
    }

    private Channel channel(int start, int halvings, int origin, int stepX, int stepY) {
        IntUnaryOperator rows = axis(origin, stepY, halvings);
        return new Channel(planes, y -> start + rows.applyAsInt(y), axis(origin, stepX, halvings));
    }

    /** The offsets in a plane along one axis of a view, which runs along either the stored rows or the columns. */
    private IntUnaryOperator axis(int origin, int step, int halvings) {
        int direction = Integer.signum(step);
        int column = origin / 3 % width;
        int row = origin / 3 / width;
        return Math.abs(step) == 3
                ? i -> (column + direction * i) >> halvings
                : i -> ((row + direction * i) >> halvings) * (width >> halvings);
    }

    private byte[] convertAll() {
        byte[] pixels = new byte[3 * width * height];
        int[][] row = new int[3][width];
        int lumaBytes = width * height;
        for (int y = 0, at = 0; y < height; y++) {
            int chroma = lumaBytes + y / 2 * (width / 2);
            for (int x = 0; x < width; x++) {
                row[0][x] = planes[y * width + x] & 0xff;
                row[1][x] = planes[chroma + (x >> 1)] & 0xff;
                row[2][x] = planes[chroma + lumaBytes / 4 + (x >> 1)] & 0xff;
            }
            toBgr(row, 0, width);
            for (int x = 0; x < width; x++) {
                pixels[at++] = (byte) row[0][x];
                pixels[at++] = (byte) row[1][x];
                pixels[at++] = (byte) row[2][x];
            }
        }
        return pixels;
    }

    /** Clamps without a branch, so that the loop is vectorised. */
    private static int level(int fixedPoint) {
        int level = (fixedPoint & ~(fixedPoint >> 31)) >> BITS;
        return (level | ((255 - level) >> 31)) & 0xff;
    }

    private static int fixedPoint(double factor) {
        return (int) Math.round(factor * (1 << BITS));
    }
}

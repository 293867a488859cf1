package io.millrace.engine.image;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** OpenCV's bilinear resizing, a row at a time: half-pixel centres, no antialiasing, and results rounded to bytes. */
final class Resampler {
    private static final int WEIGHT_BITS = 11;
    private static final int ONE = 1 << WEIGHT_BITS;
    private static final int HALF = ONE * ONE / 2;
    private static final int PADDING = 114;

    /** For each position along one axis, the offsets of the two pixels around it, and the weight of the second. */
    private static final class Taps {
        final int[] before;
        final int[] after;
        final int[] weight;

        Taps(double from, double span, int count, int length, IntUnaryOperator offset) {
            before = new int[count];
            after = new int[count];
            weight = new int[count];
            for (int i = 0; i < count; i++) {
                double position = Math.max(0, Math.min(length - 1, from + (i + 0.5) * span / count - 0.5));
                int whole = (int) position;
                before[i] = offset.applyAsInt(whole);
                after[i] = offset.applyAsInt(Math.min(whole + 1, length - 1));
                weight[i] = (int) Math.round((position - whole) * ONE);
            }
        }
    }

    private final byte[] pixels;
    private final Taps columns;
    private final Taps rows;
    /** Every column falls on a pixel, as it does at the same size and at a third of it. */
    private final boolean wholeColumns;

    private final int left;
    private final int top;
    private final int[] row;

    Resampler(Picture picture, Placement placement) {
        Box source = placement.source();
        Box target = placement.target();
        pixels = picture.bgr;
        columns = new Taps(source.x1(), source.width(), (int) target.width(), picture.width(), picture::columnOffset);
        rows = new Taps(source.y1(), source.height(), (int) target.height(), picture.height(), picture::rowOffset);
        wholeColumns = Arrays.stream(columns.weight).allMatch(weight -> weight == 0);
        left = (int) target.x1();
        top = (int) target.y1();
        row = new int[3 * placement.width()];
    }

    /** Blue, green and red for each pixel of one row of the input. The next call overwrites them. */
    int[] row(int y) {
        Arrays.fill(row, PADDING);
        if (y >= top && y - top < rows.weight.length) {
            if (wholeColumns && rows.weight[y - top] == 0) {
                pick(rows.before[y - top]);
            } else {
                interpolate(rows.before[y - top], rows.after[y - top], rows.weight[y - top]);
            }
        }
        return row;
    }

    private void pick(int start) {
        for (int x = 0; x < columns.before.length; x++) {
            for (int channel = 0; channel < 3; channel++) {
                row[3 * (left + x) + channel] = pixels[start + columns.before[x] + channel] & 0xff;
            }
        }
    }

    private void interpolate(int upper, int lower, int weightY) {
        for (int x = 0; x < columns.weight.length; x++) {
            int before = columns.before[x];
            int after = columns.after[x];
            int weightX = columns.weight[x];
            for (int channel = 0; channel < 3; channel++) {
                int above =
                        mix(pixels[upper + before + channel] & 0xff, pixels[upper + after + channel] & 0xff, weightX);
                int below =
                        mix(pixels[lower + before + channel] & 0xff, pixels[lower + after + channel] & 0xff, weightX);
                row[3 * (left + x) + channel] = (mix(above, below, weightY) + HALF) >> (2 * WEIGHT_BITS);
            }
        }
    }

    private static int mix(int first, int second, int weight) {
        return first * ONE + (second - first) * weight;
    }
}

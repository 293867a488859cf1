package io.millrace.engine.image;

import java.util.Arrays;

/** Pillow's resizing: a separable filter that widens with the reduction, across and then down, each rounded to bytes. */
final class FilterResampler {
    private static final int WEIGHT_BITS = 22;
    private static final int HALF = 1 << (WEIGHT_BITS - 1);

    /** For each position along one axis, the first pixel under the filter and the weights from there on. */
    private static final class Taps {
        final int[] first;
        final int[][] weights;

        Taps(Interpolation filter, double from, double span, int count, int length) {
            first = new int[count];
            weights = new int[count][];
            double width = Math.max(span / count, 1);
            double support = radius(filter) * width;
            for (int i = 0; i < count; i++) {
                double centre = Math.max(0, Math.min(length, from + (i + 0.5) * span / count));
                int start = Math.min(length - 1, Math.max(0, (int) (centre - support + (support > 0 ? 0.5 : 0))));
                int end = Math.max(start + 1, Math.min(length, (int) (centre + support + 0.5)));
                double[] raw = new double[support > 0 ? end - start : 1];
                double sum = 0;
                for (int tap = 0; tap < raw.length; tap++) {
                    raw[tap] = weight(filter, Math.abs(start + tap + 0.5 - centre) / width);
                    sum += raw[tap];
                }
                first[i] = start;
                weights[i] = new int[raw.length];
                for (int tap = 0; tap < raw.length; tap++) {
                    weights[i][tap] = (int) Math.round(raw[tap] / sum * (1 << WEIGHT_BITS));
                }
            }
        }
    }

    private FilterResampler() {}

    /** A part of the picture at a new size. */
    static Picture resize(Picture picture, Box part, int width, int height, Interpolation filter) {
        Taps columns = new Taps(filter, part.x1(), part.width(), width, picture.width());
        Taps rows = new Taps(filter, part.y1(), part.height(), height, picture.height());
        int rowBytes = 3 * width;
        // Only the rows under the filter are held, so that a very tall picture takes little memory.
        int window =
                Arrays.stream(rows.weights).mapToInt(taps -> taps.length).max().orElse(1);
        byte[][] across = new byte[window][rowBytes];
        byte[] resized = new byte[rowBytes * height];
        int[] sums = new int[rowBytes];
        for (int y = 0, next = 0; y < height; y++) {
            int[] weights = rows.weights[y];
            for (next = Math.max(next, rows.first[y]); next < rows.first[y] + weights.length; next++) {
                resizeRow(picture, next, columns, across[next % window]);
            }
            Arrays.fill(sums, HALF);
            for (int tap = 0; tap < weights.length; tap++) {
                byte[] row = across[(rows.first[y] + tap) % window];
                for (int i = 0; i < rowBytes; i++) {
                    sums[i] += (row[i] & 0xff) * weights[tap];
                }
            }
            for (int i = 0; i < rowBytes; i++) {
                resized[y * rowBytes + i] = toByte(sums[i]);
            }
        }
        return new Picture(resized, width, height);
    }

    private static void resizeRow(Picture picture, int y, Taps columns, byte[] into) {
        byte[] pixels = picture.raster.bgr();
        int step = picture.columnOffset(1);
        for (int x = 0; x < columns.first.length; x++) {
            int at = picture.rowOffset(y) + picture.columnOffset(columns.first[x]);
            int blue = HALF;
            int green = HALF;
            int red = HALF;
            for (int weight : columns.weights[x]) {
                blue += (pixels[at] & 0xff) * weight;
                green += (pixels[at + 1] & 0xff) * weight;
                red += (pixels[at + 2] & 0xff) * weight;
                at += step;
            }
            into[3 * x] = toByte(blue);
            into[3 * x + 1] = toByte(green);
            into[3 * x + 2] = toByte(red);
        }
    }

    private static byte toByte(int sum) {
        return (byte) Math.max(0, Math.min(255, sum >> WEIGHT_BITS));
    }

    private static int radius(Interpolation filter) {
        return switch (filter) {
            case NEAREST -> 0;
            case BILINEAR, ANTIALIASED_BILINEAR -> 1;
            case ANTIALIASED_BICUBIC -> 2;
            case ANTIALIASED_LANCZOS -> 3;
        };
    }

    /** The cubic is Keys's with a = -0.5. */
    private static double weight(Interpolation filter, double x) {
        return switch (filter) {
            case NEAREST -> 1;
            case BILINEAR, ANTIALIASED_BILINEAR -> Math.max(0, 1 - x);
            case ANTIALIASED_BICUBIC ->
                x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
            case ANTIALIASED_LANCZOS -> x < 3 ? sinc(x) * sinc(x / 3) : 0;
        };
    }

    private static double sinc(double x) {
        return x == 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x);
    }
}

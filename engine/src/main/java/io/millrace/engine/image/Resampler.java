package io.millrace.engine.image;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * OpenCV's bilinear resizing, a row at a time: half-pixel centres, no antialiasing, and results rounded to bytes. Where
 * the target reaches past the input's edges, only what is inside them is computed.
 */
final class Resampler {
    private static final int WEIGHT_BITS = 11;
    private static final int ONE = 1 << WEIGHT_BITS;
    private static final int HALF = ONE * ONE / 2;
    private static final int PADDING = 114;

    /** For each position along one axis of the input, the two pixels around it, and the weight of the second. */
    private static final class Taps {
        /** The positions that are not padding. */
        final int from;

        final int to;
        final int[] before;
        final int[] after;
        final int[] weight;

        Taps(double sourceStart, double span, int length, int targetStart, int count, int inputLength) {
            from = Math.min(inputLength, Math.max(0, targetStart));
            to = Math.max(from, Math.min(inputLength, targetStart + count));
            before = new int[to];
            after = new int[to];
            weight = new int[to];
            for (int i = from; i < to; i++) {
                double position =
                        Math.max(0, Math.min(length - 1, sourceStart + (i - targetStart + 0.5) * span / count - 0.5));
                before[i] = (int) position;
                weight[i] = (int) Math.round((position - before[i]) * ONE);
                after[i] = weight[i] == 0 ? before[i] : Math.min(before[i] + 1, length - 1);
            }
        }
    }

    /** Resizes one channel. It keeps its last two rows, resized in width, because the next row often needs one again. */
    private final class Rows {
        private final byte[] samples;
        private final IntUnaryOperator rowOffset;
        private final int[] before;
        private final int[] after;
        private final int[][] kept = new int[2][columns.to];
        private final int[] keptOffsets = {-1, -1};

        Rows(Raster.Channel channel) {
            samples = channel.samples();
            rowOffset = channel.row();
            before = Arrays.stream(columns.before).map(channel.column()).toArray();
            after = Arrays.stream(columns.after).map(channel.column()).toArray();
        }

        void resize(int y, int[] result) {
            int upperOffset = rowOffset.applyAsInt(rows.before[y]);
            int lowerOffset = rowOffset.applyAsInt(rows.after[y]);
            int[] upper = resizedInWidth(upperOffset, lowerOffset);
            int[] lower = resizedInWidth(lowerOffset, upperOffset);
            int weight = rows.weight[y];
            for (int x = columns.from, end = columns.to; x < end; x++) {
                result[x] = (mix(upper[x], lower[x], weight) + HALF) >> (2 * WEIGHT_BITS);
            }
        }

        private int[] resizedInWidth(int offset, int otherOffset) {
            int slot = keptOffsets[0] == offset ? 0 : keptOffsets[1] == offset || keptOffsets[0] == otherOffset ? 1 : 0;
            int[] row = kept[slot];
            if (keptOffsets[slot] != offset) {
                keptOffsets[slot] = offset;
                int[] weight = columns.weight;
                for (int x = columns.from, end = columns.to; x < end; x++) {
                    row[x] = mix(samples[offset + before[x]] & 0xff, samples[offset + after[x]] & 0xff, weight[x]);
                }
            }
            return row;
        }
    }

    private final Raster raster;
    private final Taps columns;
    private final Taps rows;
    private final List<Rows> channels;
    private final int[][] row;
    private final int[][] padding;

    Resampler(Picture picture, Placement placement) {
        Box source = placement.source();
        Box target = placement.target();
        raster = picture.raster;
        columns = new Taps(
                source.x1(),
                source.width(),
                picture.width(),
                (int) target.x1(),
                (int) target.width(),
                placement.width());
        rows = new Taps(
                source.y1(),
                source.height(),
                picture.height(),
                (int) target.y1(),
                (int) target.height(),
                placement.height());
        channels = picture.channels().stream().map(Rows::new).toList();
        int[] grey = new int[placement.width()];
        Arrays.fill(grey, PADDING);
        padding = new int[][] {grey, grey, grey};
        row = new int[][] {grey.clone(), grey.clone(), grey.clone()};
    }

    /** The blue, the green and the red of one row of the input. The next call overwrites them. */
    int[][] row(int y) {
        if (y < rows.from || y >= rows.to) {
            return padding;
        }
        for (int channel = 0; channel < 3; channel++) {
            channels.get(channel).resize(y, row[channel]);
        }
        raster.toBgr(row, columns.from, columns.to);
        return row;
    }

    private static int mix(int first, int second, int weight) {
        return first * ONE + (second - first) * weight;
    }
}

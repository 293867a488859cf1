package io.millrace.engine.image;

import io.millrace.engine.Internal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A picture's mean colours on a grid of cells, to tell where a later picture differs. The means average noise away.
 *
 * @hidden
 */
@Internal
public final class Thumbnail {
    private static final int CELLS_ACROSS = 128;
    private static final int MIN_CELL_SIDE = 4;
    /** A larger cell is sampled at every second pixel, or more thinly. */
    private static final int MAX_SAMPLES_ACROSS = 8;

    /** A cell has changed if a mean has moved by this share of its level, so that less counts in the dark. */
    private static final double CONTRAST = 0.1;
    /** The same as a multiple of the median cell's move, which is noise. */
    private static final int NOISE_FACTOR = 8;

    private static final int MIN_THRESHOLD = 5;
    private static final int MAX_THRESHOLD = 12;
    /** The means are kept in these parts of a level. */
    private static final int PARTS = 8;

    private final int width;
    private final int height;
    private final int side;
    private final int columns;
    private final List<int[]> means;

    public Thumbnail(Picture picture) {
        width = picture.width();
        height = picture.height();
        side = Math.max(MIN_CELL_SIDE, Math.max(width, height) / CELLS_ACROSS);
        columns = cells(width);
        means = picture.channels().stream().map(this::means).toList();
    }

    public boolean hasSizeOf(Thumbnail other) {
        return width == other.width && height == other.height;
    }

    /** The cells in which another picture of the same size differs, in its pixels. */
    public List<Box> changesIn(Thumbnail later) {
        boolean[] changed = new boolean[columns * cells(height)];
        for (int channel = 0; channel < 3; channel++) {
            int[] before = means.get(channel);
            int[] after = later.means.get(channel);
            int floor = Math.max(MIN_THRESHOLD * PARTS, NOISE_FACTOR * medianMove(before, after));
            for (int cell = 0; cell < changed.length; cell++) {
                double threshold = Math.min(MAX_THRESHOLD * PARTS, Math.max(floor, CONTRAST * before[cell]));
                changed[cell] |= Math.abs(after[cell] - before[cell]) > threshold;
            }
        }
        List<Box> cells = new ArrayList<>();
        for (int cell = 0; cell < changed.length; cell++) {
            if (changed[cell]) {
                int left = start(cell % columns, width);
                int top = start(cell / columns, height);
                cells.add(new Box(left, top, Math.min(width, left + side), Math.min(height, top + side)));
            }
        }
        return cells;
    }

    /** Takes over the cells of another picture of the same size whose centres lie in a region. */
    public void update(Thumbnail later, Box region) {
        for (int cell = 0; cell < columns * cells(height); cell++) {
            double x = start(cell % columns, width) + side / 2.0;
            double y = start(cell / columns, height) + side / 2.0;
            if (x >= region.x1() && x <= region.x2() && y >= region.y1() && y <= region.y2()) {
                for (int channel = 0; channel < 3; channel++) {
                    means.get(channel)[cell] = later.means.get(channel)[cell];
                }
            }
        }
    }

    private int[] means(Raster.Channel channel) {
        int across = side / ((side + MAX_SAMPLES_ACROSS - 1) / MAX_SAMPLES_ACROSS);
        int[] columnOffsets = samples(width, across).map(channel.column()).toArray();
        int[] rowOffsets = samples(height, across).map(channel.row()).toArray();
        byte[] samples = channel.samples();
        int[] sums = new int[columns * cells(height)];
        int[] rowSums = new int[columns];
        for (int y = 0; y < rowOffsets.length; y++) {
            // Two rows of pixels may share one of chroma.
            if (y == 0 || rowOffsets[y] != rowOffsets[y - 1]) {
                for (int column = 0, x = 0, row = rowOffsets[y]; column < columns; column++) {
                    int sum = 0;
                    for (int end = x + across; x < end; x++) {
                        sum += samples[row + columnOffsets[x]] & 0xff;
                    }
                    rowSums[column] = sum;
                }
            }
            for (int column = 0, first = y / across * columns; column < columns; column++) {
                sums[first + column] += rowSums[column];
            }
        }
        for (int cell = 0; cell < sums.length; cell++) {
            sums[cell] = sums[cell] * PARTS / (across * across);
        }
        return sums;
    }

    /** The positions that are sampled along one axis, cell after cell. */
    private IntStream samples(int length, int across) {
        return IntStream.range(0, cells(length) * across)
                .map(i -> Math.min(length - 1, start(i / across, length) + i % across * side / across));
    }

    /** The last cell overlaps the one before it, because a sliver would be noisy. */
    private int start(int cell, int length) {
        return Math.max(0, Math.min(cell * side, length - side));
    }

    private int cells(int length) {
        return (length + side - 1) / side;
    }

    private static int medianMove(int[] before, int[] after) {
        int[] counts = new int[256 * PARTS];
        for (int cell = 0; cell < before.length; cell++) {
            counts[Math.abs(after[cell] - before[cell])]++;
        }
        int move = 0;
        for (int seen = counts[0]; 2 * seen < before.length; seen += counts[move]) {
            move++;
        }
        return move;
    }
}

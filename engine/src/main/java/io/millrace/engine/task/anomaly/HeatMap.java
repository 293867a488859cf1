package io.millrace.engine.task.anomaly;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.tensor.TensorSpec;
import java.awt.Color;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

/** A score from 0 to 1 for each pixel that the model saw, row by row, and which of them are past its threshold. */
final class HeatMap {
    /** The map of a model that scores only whole pictures. */
    static final HeatMap NONE = new HeatMap(1, new float[1], new BitSet());

    private static final int MAX_REGIONS = 100;
    private static final double MAX_OPACITY = 0.6;

    private final int width;
    private final int height;
    private final float[] scores;
    private final BitSet flagged;

    HeatMap(int width, float[] scores, BitSet flagged) {
        this.width = width;
        this.height = scores.length / width;
        this.scores = scores;
        this.flagged = flagged;
    }

    /** Whether an output can be one map: two axes, after a batch and perhaps one channel. */
    static boolean fits(TensorSpec output) {
        long[] shape = output.shape();
        return output.rank() < 0
                || (shape.length >= 3
                        && Arrays.stream(shape, 0, shape.length - 2).allMatch(length -> length <= 1));
    }

    /**
     * The patches of flagged pixels that touch by a side or a corner, worst first.
     *
     * @param seen the part of the picture that the map covers
     */
    List<Region> regions(Box seen, Box picture) {
        List<Region> regions = new ArrayList<>();
        BitSet left = (BitSet) flagged.clone();
        int[] stack = new int[left.cardinality()];
        for (int start = left.nextSetBit(0); start >= 0; start = left.nextSetBit(start)) {
            Region patch = takePatch(start, left, stack);
            Box box = patch.box().scaled(1.0 / width, 1.0 / height).within(seen).intersection(picture);
            if (box.area() > 0) {
                regions.add(new Region(box, patch.score()));
            }
        }
        return regions.stream()
                .sorted(Comparator.comparingDouble(Region::score).reversed())
                .limit(MAX_REGIONS)
                .toList();
    }

    /** Tints each pixel by its score: not at all at 0, then blue, yellow at the threshold, and red at 1. */
    void paint(Drawing drawing, Box seen, Box picture, UnaryOperator<Box> toDrawing) {
        Box area = seen.intersection(picture);
        for (int y = (int) Math.round(area.y1()); y < Math.round(area.y2()); y++) {
            for (int x = (int) Math.round(area.x1()); x < Math.round(area.x2()); x++) {
                double score = at((x + 0.5 - seen.x1()) / seen.width(), (y + 0.5 - seen.y1()) / seen.height());
                double hue = score < 0.5 ? 2.0 / 3 - score : (1 - score) / 3;
                Box pixel = toDrawing.apply(new Box(x, y, x + 1, y + 1));
                drawing.tint(
                        (int) pixel.x1(),
                        (int) pixel.y1(),
                        Color.HSBtoRGB((float) hue, 1, 1),
                        MAX_OPACITY * Math.min(1, 2 * score));
            }
        }
    }

    /** Clears the patch around a pixel from those that are left, and gives it in the map's pixels. */
    private Region takePatch(int start, BitSet left, int[] stack) {
        int x1 = width;
        int x2 = 0;
        int y2 = 0;
        double worst = 0;
        left.clear(start);
        stack[0] = start;
        for (int waiting = 1; waiting > 0; ) {
            int at = stack[--waiting];
            int x = at % width;
            int y = at / width;
            x1 = Math.min(x1, x);
            x2 = Math.max(x2, x + 1);
            y2 = Math.max(y2, y + 1);
            worst = Math.max(worst, scores[at]);
            for (int row = Math.max(y - 1, 0); row < Math.min(y + 2, height); row++) {
                for (int column = Math.max(x - 1, 0); column < Math.min(x + 2, width); column++) {
                    int near = row * width + column;
                    if (left.get(near)) {
                        left.clear(near);
                        stack[waiting++] = near;
                    }
                }
            }
        }
        int y1 = start / width;
        return new Region(new Box(x1, y1, x2, y2), worst);
    }

    /** The score at fractions of the map's width and height, interpolated between the pixels around them. */
    private double at(double across, double down) {
        double x = Math.max(0, Math.min(width - 1, across * width - 0.5));
        double y = Math.max(0, Math.min(height - 1, down * height - 0.5));
        return inRow((int) y, x) * (1 - y % 1) + inRow((int) Math.ceil(y), x) * (y % 1);
    }

    private double inRow(int row, double x) {
        return scores[row * width + (int) x] * (1 - x % 1) + scores[row * width + (int) Math.ceil(x)] * (x % 1);
    }
}

package io.millrace.engine.task.segment;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Placement;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.nio.FloatBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** A picture's prototype masks. An object's mask is their sum under its own weights. */
final class Prototypes {
    private final FloatBuffer values;
    private final int width;
    private final int height;
    private final int channelStep;
    private final int cellStep;

    Prototypes(Tensor output, boolean channelsLast) {
        values = output.cast(DataType.FLOAT32).bytes().asFloatBuffer();
        height = output.length(channelsLast ? 1 : 2);
        width = output.length(channelsLast ? 2 : 3);
        channelStep = channelsLast ? 1 : width * height;
        cellStep = channelsLast ? output.length(3) : 1;
    }

    /** As Ultralytics makes it: the sum is resized to the input, and counts where it is positive and in the box. */
    Mask mask(List<Double> weights, Box inputBox, Placement input) {
        Box box = inputBox.intersection(input.target());
        int left = (int) Math.ceil(box.x1());
        int top = (int) Math.ceil(box.y1());
        int columns = (int) Math.ceil(box.x2()) - left;
        int rows = (int) Math.ceil(box.y2()) - top;
        BitSet pixels = new BitSet();
        if (columns <= 0 || rows <= 0) {
            return new Mask(left, top, 0, 0, pixels);
        }
        double[] xs = cellPositions(left, columns, width, input.width());
        double[] ys = cellPositions(top, rows, height, input.height());
        int firstColumn = (int) xs[0];
        int firstRow = (int) ys[0];
        float[][] logits = sum(weights, firstColumn, (int) xs[columns - 1] + 2, firstRow, (int) ys[rows - 1] + 2);
        for (int y = 0; y < rows; y++) {
            float[] above = logits[(int) ys[y] - firstRow];
            float[] below = logits[(int) ys[y] - firstRow + 1];
            double down = ys[y] - (int) ys[y];
            for (int x = 0; x < columns; x++) {
                int at = (int) xs[x] - firstColumn;
                double across = xs[x] - (int) xs[x];
                double upper = above[at] + (above[at + 1] - above[at]) * across;
                double lower = below[at] + (below[at + 1] - below[at]) * across;
                if (upper + (lower - upper) * down > 0) {
                    pixels.set(y * columns + x);
                }
            }
        }
        return new Mask(left, top, columns, rows, pixels);
    }

    /** Where the centres of some of the input's pixels lie among the prototypes' cells, along one axis. */
    private static double[] cellPositions(int first, int count, int cells, int pixels) {
        return IntStream.range(first, first + count)
                .mapToDouble(pixel -> Math.max(0, Math.min(cells - 1, (pixel + 0.5) * cells / pixels - 0.5)))
                .toArray();
    }

    /** The weighted sum over a range of cells. Those past the edge stay zero, and get no weight in the resize. */
    private float[][] sum(List<Double> weights, int left, int right, int top, int bottom) {
        float[][] sums = new float[bottom - top][right - left];
        for (int y = top; y < Math.min(bottom, height); y++) {
            float[] row = sums[y - top];
            for (int channel = 0; channel < weights.size(); channel++) {
                float weight = weights.get(channel).floatValue();
                for (int x = left; x < Math.min(right, width); x++) {
                    row[x - left] += weight * values.get(channel * channelStep + (y * width + x) * cellStep);
                }
            }
        }
        return sums;
    }
}

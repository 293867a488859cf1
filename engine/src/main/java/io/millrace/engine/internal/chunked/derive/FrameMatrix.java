package io.millrace.engine.internal.chunked.derive;

import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;

/** Converts between a model's own layout and a step graph's, which is {@code [frames, width]}. */
final class FrameMatrix {
    private FrameMatrix() {}

    static Tensor of(Tensor tensor, int timeAxis) {
        long[] shape = tensor.shape();
        long before = product(shape, 0, timeAxis);
        long after = product(shape, timeAxis + 1, shape.length);
        return swap(tensor, before, shape[timeAxis], after).reshape(shape[timeAxis], before * after);
    }

    /** The inverse of {@link #of}: lays the rows out along the time axis of a tensor with this frame shape. */
    static Tensor restore(Tensor rows, long[] frame, int timeAxis) {
        long[] shape = frame.clone();
        shape[timeAxis] = rows.length(0);
        return swap(rows, rows.length(0), product(frame, 0, timeAxis), product(frame, timeAxis + 1, frame.length))
                .reshape(shape);
    }

    /** Splits stacked rows into one tensor for each stream. */
    static List<Tensor> split(Tensor rows, List<FrameRange> ranges, ToIntFunction<FrameRange> count) {
        if (ranges.size() == 1) {
            return List.of(rows);
        }
        List<Tensor> parts = new ArrayList<>();
        int taken = 0;
        for (FrameRange range : ranges) {
            int next = taken + count.applyAsInt(range);
            parts.add(rows.slice(0, taken, next));
            taken = next;
        }
        return parts;
    }

    static long product(long[] shape, int from, int to) {
        return Arrays.stream(shape, from, to).reduce(1, Math::multiplyExact);
    }

    private static Tensor swap(Tensor tensor, long first, long second, long rest) {
        return first <= 1 || second <= 1
                ? tensor
                : tensor.reshape(first, second, rest).transpose(1, 0, 2);
    }
}

package io.millrace.engine.internal.format;

import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * How a kernel slides over its input. Each array has a value for each spatial axis.
 *
 * @param lengths the input's, with a negative number for a free one
 */
@SuppressWarnings("ArrayRecordComponent")
public record KernelGeometry(long[] lengths, long[] kernel, long[] strides, long[] dilations) {
    /** What a rule lacks where {@link #samePadding} is empty. */
    public static final String NO_SAME_PADDING =
            "'same' padding of a free length, and a stride with a kernel that is dilated or shorter";

    public int axes() {
        return kernel.length;
    }

    /** The span of the dilated kernel. */
    public long reach(int axis) {
        return (kernel[axis] - 1) * dilations[axis] + 1;
    }

    /**
     * The padding that gives one output for each stride's worth of input: the width before each axis, then after each.
     * Empty if it depends on a free length.
     */
    public Optional<long[]> samePads(boolean oddAtEnd) {
        long[] pads = new long[2 * axes()];
        for (int i = 0; i < axes(); i++) {
            long overhang = reach(i) - 1;
            if (lengths[i] < 0 && strides[i] > 1 && overhang > 0) {
                return Optional.empty();
            }
            long total = Math.max(overhang - Math.floorMod(lengths[i] - 1, strides[i]), 0);
            pads[i] = (oddAtEnd ? total : total + 1) / 2;
            pads[axes() + i] = total - pads[i];
        }
        return Optional.of(pads);
    }

    /**
     * The attribute that asks for that padding, if there is one. The runtime's {@code auto_pad} takes no dilations, and
     * crops where a kernel is shorter than its stride.
     */
    public Optional<Map.Entry<String, Object>> samePadding(boolean oddAtEnd) {
        boolean automatic = IntStream.range(0, axes()).allMatch(i -> dilations[i] == 1 && kernel[i] >= strides[i]);
        return samePads(oddAtEnd)
                .map(pads -> Map.<String, Object>entry("pads", pads))
                .or(() -> automatic
                        ? Optional.of(Map.entry("auto_pad", oddAtEnd ? "SAME_UPPER" : "SAME_LOWER"))
                        : Optional.empty());
    }
}

package io.millrace.engine.internal.format;

import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The geometry of a convolution or a pooling. Each array has one value for each spatial axis.
 *
 * @param lengths the input's spatial dimensions; a dynamic one is negative
 */
@SuppressWarnings("ArrayRecordComponent")
public record KernelGeometry(long[] lengths, long[] kernel, long[] strides, long[] dilations) {
    /** The unsupported feature to report where {@link #samePadding} is empty. */
    public static final String NO_SAME_PADDING =
            "'same' padding of a dynamic length, and a stride with a kernel that is dilated or shorter";

    public int axes() {
        return kernel.length;
    }

    /** The size of the kernel after dilation. */
    public long dilatedKernel(int axis) {
        return (kernel[axis] - 1) * dilations[axis] + 1;
    }

    /**
     * The explicit pads for "same" padding, in ONNX's order: all the beginnings, then all the ends. Empty if they
     * depend on a dynamic dimension.
     */
    public Optional<long[]> samePads(boolean oddAtEnd) {
        long[] pads = new long[2 * axes()];
        for (int i = 0; i < axes(); i++) {
            long overhang = dilatedKernel(i) - 1;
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
     * The attribute for "same" padding: {@code pads} if they are static, or else {@code auto_pad}. Empty where the
     * runtime's {@code auto_pad} would be wrong: it ignores dilations, and crops if a kernel is shorter than its
     * stride.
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

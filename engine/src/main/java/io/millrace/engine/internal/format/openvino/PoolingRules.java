package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.graph.GraphBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Maxima and means over windows. */
final class PoolingRules {
    private static final int MAX_WINDOWS = 1024;

    private PoolingRules() {}

    static void addTo(Rules rules) {
        rules.one("AdaptiveAvgPool", op -> adaptive(op, "ReduceMean"));
        rules.many("AdaptiveMaxPool", op -> withoutIndices(op, adaptive(op, "ReduceMax")));
        rules.one("AvgPool", PoolingRules::average);
        rules.many("MaxPool", op -> withoutIndices(op, maximum(op)));
    }

    private static List<String> withoutIndices(NodeContext op, String pooled) {
        op.refuseIf(op.isRead(1), "its indices in use");
        return List.of(pooled, "");
    }

    private static String maximum(NodeContext op) {
        Window window = new Window(op, op.integers("kernel"));
        return hasEmptyWindows(op, window)
                ? window.unpadded("MaxPool", window.pad(op.in(0), pads(op, window), -Float.MAX_VALUE))
                        .output()
                : pooling(op, window, "MaxPool").output();
    }

    /** Padding that counts does so as far as the last window goes. */
    private static String average(NodeContext op) {
        Window window = new Window(op, op.integers("kernel"));
        boolean padded = window.pads()
                .map(pads -> Arrays.stream(pads).anyMatch(pad -> pad != 0))
                .orElse(true);
        if (!padded && Arrays.equals(window.kernel, window.lengths)) {
            return op.add("GlobalAveragePool", op.in(0));
        }
        boolean countsPads = padded && !op.flag("exclude-pad", op.flag("exclude_pad", false));
        if (!hasEmptyWindows(op, window)) {
            return pooling(op, window, "AveragePool")
                    .with("count_include_pad", countsPads)
                    .output();
        }
        String mean = paddedMean(op, window, op.in(0));
        if (countsPads) {
            return mean;
        }
        String share = paddedMean(op, window, op.add("Expand", op.scalar(1), op.add("Shape", op.in(0))));
        return op.add("Div", mean, op.add("Max", share, op.scalar(Float.MIN_NORMAL)));
    }

    /** The runtime would merge a padding with plain zeros into the pooling, and then refuse its width. */
    private static String paddedMean(NodeContext op, Window window, String x) {
        return window.unpadded("AveragePool", window.pad(x, pads(op, window), -0.0))
                .output();
    }

    private static GraphBuilder.Draft pooling(NodeContext op, Window window, String onnx) {
        return window.padsToSame()
                ? window.node(onnx, op.in(0))
                : window.unpadded(onnx, op.in(0)).with("pads", pads(op, window));
    }

    /** Whether a window may lie wholly in the padding, which ONNX does not allow. */
    private static boolean hasEmptyWindows(NodeContext op, Window window) {
        long[] pads = pads(op, window);
        return window.any(i -> Math.max(pads[i], pads[window.axes + i]) >= window.kernel[i]);
    }

    /**
     * The padding with which rounding down gives all the layer's windows, whatever the input's lengths. PyTorch's way
     * of rounding up leaves out a window that would begin in the padding.
     */
    private static long[] pads(NodeContext op, Window window) {
        if (window.padsToSame()) {
            return window.pads().orElseGet(window::statedPads);
        }
        String rounding = op.choice("rounding_type", "floor", "ceil", "ceil_torch");
        long[] pads = window.statedPads();
        for (int i = 0; i < window.axes && !rounding.equals("floor"); i++) {
            long end = pads[window.axes + i] + window.strides[i] - 1;
            pads[window.axes + i] = rounding.equals("ceil") ? end : Math.min(end, window.sliding.reach(i) - 1);
        }
        return pads;
    }

    /** Windows of unequal length are reduced one by one, an axis at a time. */
    private static String adaptive(NodeContext op, String reduction) {
        long[] counts = op.constant(1).longs();
        if (Arrays.stream(counts).allMatch(count -> count == 1)) {
            return op.add(reduction.equals("ReduceMax") ? "GlobalMaxPool" : "GlobalAveragePool", op.in(0));
        }
        String pooled = op.in(0);
        for (int axis = 2; axis < op.rank(0); axis++) {
            long count = counts[axis - 2];
            pooled = count == op.shape(0)[axis] ? pooled : windows(op, reduction, pooled, axis, count);
        }
        return pooled;
    }

    private static String windows(NodeContext op, String reduction, String x, int axis, long count) {
        op.refuseIf(count > MAX_WINDOWS, "more than " + MAX_WINDOWS + " windows on an axis");
        String length = op.shape(0)[axis] < 0 ? op.lengthOf(op.in(0), axis) : op.ints(op.shape(0)[axis]);

        List<String> parts = new ArrayList<>();
        for (long i = 0; i < count; i++) {
            String from = op.add("Div", op.add("Mul", length, op.ints(i)), op.ints(count));
            String end = op.add("Add", op.add("Mul", length, op.ints(i + 1)), op.ints(count - 1));
            String part = op.add("Slice", x, from, op.add("Div", end, op.ints(count)), op.ints(axis));
            parts.add(op.add(reduction, part, op.ints(axis)));
        }
        return op.concat(axis, parts);
    }
}

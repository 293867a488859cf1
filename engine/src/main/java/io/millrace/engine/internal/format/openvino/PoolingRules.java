package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.GraphBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Max and average pooling, with fixed or adaptive windows. */
final class PoolingRules {
    private static final int MAX_WINDOWS = 1024;

    private PoolingRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("AdaptiveAvgPool", c -> adaptive(c, "ReduceMean"));
        rules.addMultiOutput("AdaptiveMaxPool", c -> withoutIndices(c, adaptive(c, "ReduceMax")));
        rules.add("AvgPool", PoolingRules::average);
        rules.addMultiOutput("MaxPool", c -> withoutIndices(c, maximum(c)));
    }

    private static List<String> withoutIndices(NodeContext c, String pooled) {
        c.refuseIf(c.isRead(1), "its indices in use");
        return List.of(pooled, "");
    }

    private static String maximum(NodeContext c) {
        Window window = new Window(c, c.integers("kernel"));
        return hasEmptyWindows(c, window)
                ? window.unpadded("MaxPool", window.pad(c.input(0), pads(c, window), -Float.MAX_VALUE))
                        .output()
                : pooling(c, window, "MaxPool").output();
    }

    /** Unless {@code exclude-pad} is set, the mean includes padding up to the end of the last window. */
    private static String average(NodeContext c) {
        Window window = new Window(c, c.integers("kernel"));
        boolean padded = window.pads()
                .map(pads -> Arrays.stream(pads).anyMatch(pad -> pad != 0))
                .orElse(true);
        if (!padded && Arrays.equals(window.kernel, window.lengths)) {
            return c.add("GlobalAveragePool", c.input(0));
        }
        boolean countsPads = padded && !c.flag("exclude-pad", c.flag("exclude_pad", false));
        if (!hasEmptyWindows(c, window)) {
            return pooling(c, window, "AveragePool")
                    .with("count_include_pad", countsPads)
                    .output();
        }
        String mean = paddedMean(c, window, c.input(0));
        if (countsPads) {
            return mean;
        }
        String share = paddedMean(c, window, c.add("Expand", c.scalar(1), c.add("Shape", c.input(0))));
        return c.add("Div", mean, c.add("Max", share, c.scalar(Float.MIN_NORMAL)));
    }

    /**
     * Pads with -0.0, because the runtime would fuse a {@code Pad} of 0.0 into the pooling, and then refuse pads so
     * wide.
     */
    private static String paddedMean(NodeContext c, Window window, String x) {
        return window.unpadded("AveragePool", window.pad(x, pads(c, window), -0.0))
                .output();
    }

    private static GraphBuilder.Draft pooling(NodeContext c, Window window, String op) {
        return window.padsToSame()
                ? window.node(op, c.input(0))
                : window.unpadded(op, c.input(0)).with("pads", pads(c, window));
    }

    /** Whether a window may lie wholly in the padding, which ONNX does not allow. */
    private static boolean hasEmptyWindows(NodeContext c, Window window) {
        long[] pads = pads(c, window);
        return window.any(i -> Math.max(pads[i], pads[window.axes + i]) >= window.kernel[i]);
    }

    /**
     * Pads that express the layer's rounding mode without {@code ceil_mode}, for any input size. {@code ceil_torch}
     * leaves out a window that would start in the padding.
     */
    private static long[] pads(NodeContext c, Window window) {
        if (window.padsToSame()) {
            return window.pads().orElseGet(window::statedPads);
        }
        String rounding = c.choice("rounding_type", "floor", "ceil", "ceil_torch");
        long[] pads = window.statedPads();
        for (int i = 0; i < window.axes && !rounding.equals("floor"); i++) {
            long end = pads[window.axes + i] + window.strides[i] - 1;
            pads[window.axes + i] = rounding.equals("ceil") ? end : Math.min(end, window.geometry.dilatedKernel(i) - 1);
        }
        return pads;
    }

    /** Adaptive windows differ in size, so each is sliced and reduced separately, one axis at a time. */
    private static String adaptive(NodeContext c, String reduction) {
        long[] counts = c.constant(1).longs();
        if (Arrays.stream(counts).allMatch(count -> count == 1)) {
            return c.add(reduction.equals("ReduceMax") ? "GlobalMaxPool" : "GlobalAveragePool", c.input(0));
        }
        String pooled = c.input(0);
        for (int axis = 2; axis < c.rank(0); axis++) {
            long count = counts[axis - 2];
            pooled = count == c.shape(0)[axis] ? pooled : windows(c, reduction, pooled, axis, count);
        }
        return pooled;
    }

    private static String windows(NodeContext c, String reduction, String x, int axis, long count) {
        c.refuseIf(count > MAX_WINDOWS, "more than " + MAX_WINDOWS + " windows on an axis");
        String length = c.shape(0)[axis] < 0 ? c.lengthOf(c.input(0), axis) : c.ints(c.shape(0)[axis]);

        List<String> parts = new ArrayList<>();
        for (long i = 0; i < count; i++) {
            String from = c.add("Div", c.add("Mul", length, c.ints(i)), c.ints(count));
            String end = c.add("Add", c.add("Mul", length, c.ints(i + 1)), c.ints(count - 1));
            String part = c.add("Slice", x, from, c.add("Div", end, c.ints(count)), c.ints(axis));
            parts.add(c.add(reduction, part, c.ints(axis)));
        }
        return c.concat(axis, parts);
    }
}

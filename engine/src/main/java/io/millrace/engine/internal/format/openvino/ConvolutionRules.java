package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Convolutions, forward and transposed. Grouped weights have the groups as a first axis of their own. */
final class ConvolutionRules {
    private ConvolutionRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("Convolution", c -> convolve(c, c.input(1), 1));
        rules.add("GroupConvolution", c -> convolve(c, ungrouped(c), c.length(1, 0)));
        rules.add("ConvolutionBackpropData", c -> transposed(c, c.input(1), 1));
        rules.add("GroupConvolutionBackpropData", c -> transposed(c, ungrouped(c), c.length(1, 0)));
    }

    private static String convolve(NodeContext c, String weights, long groups) {
        Window window = window(c);
        long[] pads = window.statedPads();
        if (Arrays.stream(pads).anyMatch(pad -> pad < 0)) {
            return window.unpadded("Conv", window.pad(c.input(0), pads, 0), weights)
                    .with("group", groups)
                    .output();
        }
        return window.node("Conv", c.input(0), weights).with("group", groups).output();
    }

    private static String transposed(NodeContext c, String weights, long groups) {
        Window window = window(c);
        long[] extra = c.integers("output_padding", window.axes, 0);
        if (c.has(2) && (!c.isConstant(2) || window.any(i -> window.lengths[i] < 0))) {
            return croppedDynamically(c, window, whole(c, window, weights, groups), extra);
        }
        long[] crops = c.has(2) && window.padsToSame() ? cropsToShape(c, window, extra) : window.statedPads();
        if (c.has(2) && !window.padsToSame()) {
            long[] wanted = c.constant(2).longs();
            for (int i = 0; i < window.axes; i++) {
                crops[window.axes + i] = fullLength(c, window, i) + extra[i] - crops[i] - wanted[i];
            }
        }
        if (window.any(i -> extra[i] >= window.strides[i] || crops[i] < 0 || crops[window.axes + i] < 0)) {
            return window.pad(
                    whole(c, window, weights, groups),
                    Window.joined(window.each(i -> -crops[i]), window.each(i -> extra[i] - crops[window.axes + i])),
                    0);
        }
        return window.unpadded("ConvTranspose", c.input(0), weights)
                .with("group", groups)
                .with("pads", crops)
                .with("output_padding", extra)
                .output();
    }

    private static String whole(NodeContext c, Window window, String weights, long groups) {
        return window.unpadded("ConvTranspose", c.input(0), weights)
                .with("group", groups)
                .output();
    }

    /** For an output shape that is computed, or an input of dynamic size, as TensorFlow's decoders have. */
    private static String croppedDynamically(NodeContext c, Window window, String whole, long[] extra) {
        String excess = c.add("Sub", c.node("Shape", whole).with("start", 2).output(), c.vector(2));
        String before = c.ints(Arrays.copyOf(window.statedPads(), window.axes));
        if (window.padsToSame()) {
            String total = c.add("Max", c.add("Add", excess, c.ints(extra)), c.ints(0));
            before =
                    c.add("Div", c.add("Add", total, c.ints(window.autoPad().equals("same_lower") ? 0 : 1)), c.ints(2));
        }
        String pads = c.concat(0, c.add("Neg", before), c.add("Sub", before, excess));
        return c.add("Pad", whole, pads, "", c.ints(window.each(i -> i + 2L)));
    }

    private static long[] cropsToShape(NodeContext c, Window window, long[] extra) {
        long[] wanted = c.constant(2).longs();
        long[] totals = window.each(i -> fullLength(c, window, i) + extra[i] - wanted[i]);
        long[] crops = window.halves(
                window.each(i -> Math.max(0, totals[i])), window.autoPad().equals("same_lower"));
        return Window.joined(window.each(i -> crops[i]), window.each(i -> totals[i] - crops[i]));
    }

    private static long fullLength(NodeContext c, Window window, int axis) {
        return (c.length(0, axis + 2) - 1) * window.strides[axis] + window.geometry.dilatedKernel(axis);
    }

    private static Window window(NodeContext c) {
        return new Window(
                c,
                IntStream.range(2 - c.rank(0), 0)
                        .mapToLong(axis -> c.length(1, axis))
                        .toArray());
    }

    private static String ungrouped(NodeContext c) {
        long[] shape = IntStream.range(1, c.rank(1))
                .mapToLong(axis -> c.length(1, axis))
                .toArray();
        shape[0] *= c.length(1, 0);
        return c.reshape(c.input(1), shape);
    }
}

package io.millrace.engine.internal.format.openvino;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Convolutions, forward and transposed. Grouped weights have the groups as a first axis of their own. */
final class ConvolutionRules {
    private ConvolutionRules() {}

    static void addTo(Rules rules) {
        rules.one("Convolution", op -> convolve(op, op.in(1), 1));
        rules.one("GroupConvolution", op -> convolve(op, ungrouped(op), op.length(1, 0)));
        rules.one("ConvolutionBackpropData", op -> transposed(op, op.in(1), 1));
        rules.one("GroupConvolutionBackpropData", op -> transposed(op, ungrouped(op), op.length(1, 0)));
    }

    private static String convolve(NodeContext op, String weights, long groups) {
        Window window = window(op);
        long[] pads = window.statedPads();
        if (Arrays.stream(pads).anyMatch(pad -> pad < 0)) {
            return window.unpadded("Conv", window.pad(op.in(0), pads, 0), weights)
                    .with("group", groups)
                    .output();
        }
        return window.node("Conv", op.in(0), weights).with("group", groups).output();
    }

    private static String transposed(NodeContext op, String weights, long groups) {
        Window window = window(op);
        long[] extra = op.integers("output_padding", window.axes, 0);
        if (op.has(2) && (!op.isConstant(2) || window.any(i -> window.lengths[i] < 0))) {
            return croppedWhileRunning(op, window, whole(op, window, weights, groups), extra);
        }
        long[] crops = op.has(2) && window.padsToSame() ? cropsToShape(op, window, extra) : window.statedPads();
        if (op.has(2) && !window.padsToSame()) {
            long[] wanted = op.constant(2).longs();
            for (int i = 0; i < window.axes; i++) {
                crops[window.axes + i] = fullLength(op, window, i) + extra[i] - crops[i] - wanted[i];
            }
        }
        if (window.any(i -> extra[i] >= window.strides[i] || crops[i] < 0 || crops[window.axes + i] < 0)) {
            return window.pad(
                    whole(op, window, weights, groups),
                    Window.joined(window.each(i -> -crops[i]), window.each(i -> extra[i] - crops[window.axes + i])),
                    0);
        }
        return window.unpadded("ConvTranspose", op.in(0), weights)
                .with("group", groups)
                .with("pads", crops)
                .with("output_padding", extra)
                .output();
    }

    private static String whole(NodeContext op, Window window, String weights, long groups) {
        return window.unpadded("ConvTranspose", op.in(0), weights)
                .with("group", groups)
                .output();
    }

    /** For an output shape that is computed, or an input of free size, as TensorFlow's decoders have. */
    private static String croppedWhileRunning(NodeContext op, Window window, String whole, long[] extra) {
        String excess = op.add("Sub", op.node("Shape", whole).with("start", 2).output(), op.vector(2));
        String before = op.ints(Arrays.copyOf(window.statedPads(), window.axes));
        if (window.padsToSame()) {
            String total = op.add("Max", op.add("Add", excess, op.ints(extra)), op.ints(0));
            before = op.add(
                    "Div", op.add("Add", total, op.ints(window.autoPad().equals("same_lower") ? 0 : 1)), op.ints(2));
        }
        String pads = op.concat(0, op.add("Neg", before), op.add("Sub", before, excess));
        return op.add("Pad", whole, pads, "", op.ints(window.each(i -> i + 2L)));
    }

    private static long[] cropsToShape(NodeContext op, Window window, long[] extra) {
        long[] wanted = op.constant(2).longs();
        long[] totals = window.each(i -> fullLength(op, window, i) + extra[i] - wanted[i]);
        long[] crops = window.halves(
                window.each(i -> Math.max(0, totals[i])), window.autoPad().equals("same_lower"));
        return Window.joined(window.each(i -> crops[i]), window.each(i -> totals[i] - crops[i]));
    }

    private static long fullLength(NodeContext op, Window window, int axis) {
        return (op.length(0, axis + 2) - 1) * window.strides[axis] + window.sliding.reach(axis);
    }

    private static Window window(NodeContext op) {
        return new Window(
                op,
                IntStream.range(2 - op.rank(0), 0)
                        .mapToLong(axis -> op.length(1, axis))
                        .toArray());
    }

    private static String ungrouped(NodeContext op) {
        long[] shape = IntStream.range(1, op.rank(1))
                .mapToLong(axis -> op.length(1, axis))
                .toArray();
        shape[0] *= op.length(1, 0);
        return op.reshape(op.in(1), shape);
    }
}

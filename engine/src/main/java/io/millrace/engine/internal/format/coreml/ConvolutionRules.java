package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.KernelGeometry;
import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.format.UnsupportedFeatureException;
import io.millrace.engine.internal.graph.GraphBuilder;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;

/** Convolutions and pooling, over one to three axes. */
final class ConvolutionRules {
    private enum Padding {
        VALID,
        CUSTOM,
        SAME_UPPER,
        SAME_LOWER;

        static Padding of(NodeContext c) {
            return c.choice(
                    "pad_type",
                    "valid",
                    Map.of("valid", VALID, "custom", CUSTOM, "same", SAME_UPPER, "same_lower", SAME_LOWER));
        }

        boolean isSame() {
            return this == SAME_UPPER || this == SAME_LOWER;
        }
    }

    private ConvolutionRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("conv", ConvolutionRules::convolve);
        rules.add("conv_transpose", ConvolutionRules::convolveTransposed);
        rules.add("max_pool", c -> pool(c, c.node("MaxPool", c.x())));
        rules.add("l2_pool", c -> pool(c, c.node("LpPool", c.x())));
        rules.add(
                "avg_pool",
                c -> pool(
                        c,
                        c.node("AveragePool", c.x())
                                .with("count_include_pad", !c.flag("exclude_padding_from_average"))));
    }

    private static String convolve(NodeContext c) {
        KernelGeometry window = window(c, spatial(c.shape("weight")));
        return padded(c, convolution(c, "Conv", window), window).output();
    }

    /**
     * An {@code output_shape} larger than the natural one first reduces the end padding, and then becomes output
     * padding.
     */
    private static String convolveTransposed(NodeContext c) {
        KernelGeometry window = window(c, spatial(c.shape("weight")));
        int rank = window.axes();
        Padding padding = Padding.of(c);
        long[] pads = customPads(c, rank);
        long[] extra = new long[rank];
        c.refuseIf(
                c.has("output_shape") && Arrays.stream(window.lengths()).anyMatch(length -> length < 0),
                "an output_shape for a dynamic length");
        for (int i = 0; i < rank; i++) {
            long overhang = window.dilatedKernel(i) - window.strides()[i];
            long excess = c.has("output_shape")
                    ? overhang + window.lengths()[i] * window.strides()[i] - c.integers("output_shape")[i + 2]
                    : padding.isSame() ? overhang : pads[i] + pads[rank + i];
            if (padding.isSame()) {
                pads[i] = Math.max(padding == Padding.SAME_LOWER ? excess + 1 : excess, 0) / 2;
            }
            pads[rank + i] = Math.max(excess - pads[i], 0);
            extra[i] = Math.max(pads[i] - excess, 0);
        }
        return convolution(c, "ConvTranspose", window)
                .with("pads", pads)
                .with("output_padding", extra)
                .output();
    }

    private static GraphBuilder.Draft convolution(NodeContext c, String op, KernelGeometry window) {
        GraphBuilder.Draft node = c.has("bias")
                ? c.node(op, c.x(), c.value("weight"), c.value("bias"))
                : c.node(op, c.x(), c.value("weight"));
        return on(node, window).with("dilations", window.dilations()).with("group", c.integer("groups", 1));
    }

    private static String pool(NodeContext c, GraphBuilder.Draft node) {
        KernelGeometry window = window(c, c.integers("kernel_sizes"));
        return c.flag("ceil_mode") && !Padding.of(c).isSame()
                ? on(node, window)
                        .with("ceil_mode", 1)
                        .with("pads", roundingUpPads(c, window))
                        .output()
                : padded(c, on(node, window), window).output();
    }

    /**
     * With {@code ceil_mode}, no window starts in the end padding. The runtime's kernel agrees, but its shape inference
     * counts such a window, so the padding is trimmed to the end of the last real one.
     */
    private static long[] roundingUpPads(NodeContext c, KernelGeometry window) {
        int rank = window.axes();
        long[] pads = customPads(c, rank);
        for (int i = 0; i < rank; i++) {
            c.refuseIf(window.kernel()[i] < window.strides()[i], "ceil_mode and a stride longer than its kernel");
            if (window.lengths()[i] >= 0) {
                long overhang = window.dilatedKernel(i) - 1 - (pads[i] + window.lengths()[i] - 1) % window.strides()[i];
                pads[rank + i] = Math.min(pads[rank + i], overhang);
            }
        }
        return pads;
    }

    private static GraphBuilder.Draft padded(NodeContext c, GraphBuilder.Draft node, KernelGeometry window) {
        Padding padding = Padding.of(c);
        return padding.isSame()
                ? node.with(window.samePadding(padding == Padding.SAME_UPPER)
                        .orElseThrow(() -> new UnsupportedFeatureException(KernelGeometry.NO_SAME_PADDING)))
                : node.with("pads", customPads(c, window.axes()));
    }

    private static KernelGeometry window(NodeContext c, long[] kernel) {
        int axes = c.rank() - 2;
        if (kernel.length != axes) {
            throw c.malformed("its kernel must have " + axes + " axes");
        }
        return new KernelGeometry(
                spatial(c.shape("x")), kernel, c.integers("strides", axes, 1), c.integers("dilations", axes, 1));
    }

    private static GraphBuilder.Draft on(GraphBuilder.Draft node, KernelGeometry window) {
        return node.with("kernel_shape", window.kernel()).with("strides", window.strides());
    }

    /** Core ML lists pads as a begin and an end for each axis; ONNX wants all the beginnings first. */
    private static long[] customPads(NodeContext c, int rank) {
        long[] pairs = Padding.of(c) == Padding.CUSTOM ? c.integers("pad", 2 * rank, 0) : new long[2 * rank];
        return IntStream.range(0, 2 * rank)
                .mapToLong(i -> pairs[i % rank * 2 + i / rank])
                .toArray();
    }

    private static long[] spatial(long[] shape) {
        return Arrays.copyOfRange(shape, 2, shape.length);
    }
}

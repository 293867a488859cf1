package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.format.RuleTable;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.LongStream;

/** Convolutions and pooling. TensorFlow's filters are {@code [spatial..., in, out]}. */
final class ConvolutionRules {
    private static final String CONVOLUTIONS =
            "Conv2D Conv3D _FusedConv2D DepthwiseConv2d DepthwiseConv2dNative FusedDepthwiseConv2dNative";

    private ConvolutionRules() {}

    static void addTo(RuleTable<NodeContext, Operand> rules) {
        rules.add(CONVOLUTIONS, c -> convolve(c, c.floats(0), Window.of(c)));
        rules.add("Conv2DBackpropInput", ConvolutionRules::convolveTransposed);
        rules.add("MaxPool", c -> pool(c, "MaxPool", 4));
        rules.add("AvgPool", c -> pool(c, "AveragePool", 4));
        rules.add("MaxPool3D", c -> pool(c, "MaxPool", 5));
        rules.add("AvgPool3D", c -> pool(c, "AveragePool", 5));
    }

    /**
     * TensorFlow writes a dilated convolution as {@code SpaceToBatchND}, a plain convolution and {@code
     * BatchToSpaceND}; a 1-D one also has an {@code ExpandDims} and a {@code Squeeze}. If this {@code BatchToSpaceND}
     * ends that pattern, the result is one dilated convolution, padded but not yet cropped.
     */
    static Optional<Value> dilated(NodeContext toSpace) {
        long[] blocks = toSpace.constants(1);
        boolean overTime = blocks.length == 1;
        NodeContext last = toSpace.source(0);
        if (overTime && !(last.is("Squeeze") && isHeight(last.attributes().integers("squeeze_dims")))) {
            return Optional.empty();
        }
        NodeContext c = overTime ? last.source(0) : last;
        if (!c.is(CONVOLUTIONS) || blocks.length > 2 || !Window.of(c).isUnpaddedUnitStride()) {
            return Optional.empty();
        }
        NodeContext first = c.source(0);
        if (overTime && !(first.is("ExpandDims") && isHeight(first.constants(1)))) {
            return Optional.empty();
        }
        NodeContext toBatch = overTime ? first.source(0) : first;
        if (!toBatch.is("SpaceToBatchND") || !Arrays.equals(toBatch.constants(1), blocks)) {
            return Optional.empty();
        }
        Value x = ImageRules.paddedForBlocks(toBatch);
        return Optional.of(
                overTime
                        ? toSpace.squeeze(
                                convolve(
                                        c, toSpace.unsqueeze(x, 1), Window.of(c).dilated(1, blocks[0])),
                                1)
                        : convolve(c, x, Window.of(c).dilated(blocks)));
    }

    private static boolean isHeight(long[] axes) {
        return axes.length == 1 && Math.floorMod(axes[0], 4) == 1;
    }

    private static Value convolve(NodeContext c, Value input, Window window) {
        DataFormat format = window.format();
        Value x = format.toChannelsFirst(input);
        Value given = c.floats(1);
        Value filter = format.rank() == 5 ? given.transposed(4, 3, 0, 1, 2) : given.transposed(3, 2, 0, 1);
        long groups = Math.max(x.length(1) / given.length(-2), 1);
        if (c.definition().getOp().contains("Depthwise")) {
            filter = c.reshape(given.transposed(2, 3, 0, 1), Value.ints(-1, 1, given.length(0), given.length(1)));
            groups = given.length(2);
        }
        Value y = window.padded(c.node("Conv", x, filter), x)
                .with("dilations", window.dilations())
                .with("group", groups)
                .value();
        return FusedOps.apply(c, format.fromChannelsFirst(y), format);
    }

    private static Value pool(NodeContext c, String op, int rank) {
        DataFormat format = DataFormat.of(c, rank);
        Value x = format.toChannelsFirst(c.floats(0));
        Window window = Window.ofPool(c, format);
        return format.fromChannelsFirst(window.padded(c.node(op, x), x).value());
    }

    /** {@code Conv2DBackpropInput} is a transposed convolution. Its first input is the shape of its output. */
    private static Value convolveTransposed(NodeContext c) {
        DataFormat format = DataFormat.of(c, 4);
        Value x = format.toChannelsFirst(c.floats(2));
        Value filter = c.floats(1).transposed(3, 2, 0, 1);
        Window window = Window.of(c);
        Value size = c.input(0).length(0) == 2 ? c.input(0) : c.pick(c.input(0), format.axis(2), format.axis(3));
        Value full = c.map(
                "Add",
                c.map("Mul", c.apply("Sub", c.pick(c.shape(x), 2, 3), 1), Value.ints(window.strides())),
                Value.ints(
                        window.geometry(x).dilatedKernel(0), window.geometry(x).dilatedKernel(1)));
        Value excess = c.map("Sub", full, size);
        Value before =
                window.isSame() ? c.apply("Div", c.apply("Max", excess, 0), 2) : Value.ints(window.explicitPads(0));
        Value after = c.map("Sub", excess, before);
        Emitter.Draft node = window.on(c.node("ConvTranspose", x, filter)).with("dilations", window.dilations());
        if (!after.isConstant()) {
            Value y = node.with(
                            "output_padding",
                            LongStream.of(window.strides()).map(n -> n - 1).toArray())
                    .value();
            Value cropped = c.slice(y, before, c.map("Add", before, size), Value.ints(1, 1), 2, 3);
            return format.fromChannelsFirst(
                    cropped.withShape(Value.DYNAMIC, Value.DYNAMIC, size.lengths()[0], size.lengths()[1]));
        }
        long[] ends = after.constant().longs();
        return format.fromChannelsFirst(node.with(
                        "pads",
                        LongStream.concat(
                                        LongStream.of(before.constant().longs()),
                                        LongStream.of(ends).map(n -> Math.max(n, 0)))
                                .toArray())
                .with(
                        "output_padding",
                        LongStream.of(ends).map(n -> Math.max(-n, 0)).toArray())
                .value());
    }
}

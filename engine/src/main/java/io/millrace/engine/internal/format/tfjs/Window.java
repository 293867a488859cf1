package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.format.KernelGeometry;
import io.millrace.engine.internal.format.UnsupportedFeatureException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The kernel size, strides, dilations and padding of a convolution or pooling node. */
final class Window {
    private final NodeContext call;
    private final DataFormat format;
    private final long[] kernel;
    private final long[] strides;
    private final long[] dilations;

    private Window(NodeContext call, DataFormat format, long[] kernel, long[] dilations) {
        this.call = call;
        this.format = format;
        this.kernel = kernel;
        this.strides = sizes(call, format, "strides");
        this.dilations = dilations;
    }

    /** The window of a convolution, whose filter is its second input. */
    static Window of(NodeContext c) {
        long[] filter = c.positive("filter", c.input(1).shape());
        DataFormat format = DataFormat.of(c, filter.length);
        return new Window(c, format, Arrays.copyOfRange(filter, 0, filter.length - 2), sizes(c, format, "dilations"));
    }

    static Window ofPool(NodeContext c, DataFormat format) {
        return new Window(c, format, sizes(c, format, "ksize"), sizes(c, format, "dilations"));
    }

    Window dilated(long... factors) {
        return new Window(call, format, kernel, factors);
    }

    DataFormat format() {
        return format;
    }

    long[] strides() {
        return strides.clone();
    }

    long[] dilations() {
        return dilations.clone();
    }

    /** Whether it is 2-D and channels-last, with no padding, stride or dilation. */
    boolean isUnpaddedUnitStride() {
        return format.last()
                && kernel.length == 2
                && padding().equals("VALID")
                && LongStream.concat(LongStream.of(strides), LongStream.of(dilations))
                        .allMatch(n -> n == 1);
    }

    boolean isSame() {
        return padding().equals("SAME");
    }

    /** The explicit widths before (side 0) or after (side 1) each spatial axis. */
    long[] explicitPads(int side) {
        long[] pairs = call.attributes().integers("explicit_paddings", new long[2 * format.rank()]);
        return format.spatial(IntStream.range(0, format.rank())
                .mapToLong(i -> pairs[2 * i + side])
                .toArray());
    }

    Emitter.Draft on(Emitter.Draft node) {
        return node.with("kernel_shape", kernel).with("strides", strides);
    }

    /** The pads are explicit unless they depend on a dynamic length. */
    Emitter.Draft padded(Emitter.Draft node, Value x) {
        if (!isSame()) {
            return on(node).with(
                            "pads",
                            LongStream.concat(LongStream.of(explicitPads(0)), LongStream.of(explicitPads(1)))
                                    .toArray());
        }
        Map.Entry<String, Object> padding = geometry(x)
                .samePadding(true)
                .orElseThrow(() -> new UnsupportedFeatureException(KernelGeometry.NO_SAME_PADDING));
        return on(node).with(padding.getKey(), padding.getValue());
    }

    /** This window over an input that has its channels first. */
    KernelGeometry geometry(Value x) {
        long[] lengths =
                LongStream.range(0, kernel.length).map(i -> x.length(i + 2)).toArray();
        return new KernelGeometry(lengths, kernel, strides, dilations);
    }

    private String padding() {
        return call.attributes().text("padding", "VALID");
    }

    /** The spatial part of an attribute that has a value for every axis, such as {@code strides}. */
    static long[] sizes(NodeContext c, DataFormat format, String key) {
        long[] all = c.attributes()
                .integers(key, LongStream.generate(() -> 1).limit(format.rank()).toArray());
        c.refuseIf(all[0] != 1 || all[format.axis(1)] != 1, "'" + key + "' across the batch or the channels");
        return c.positive(key, format.spatial(all));
    }
}

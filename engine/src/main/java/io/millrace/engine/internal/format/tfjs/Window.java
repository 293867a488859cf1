package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.format.KernelGeometry;
import io.millrace.engine.internal.format.UnsupportedFeatureException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** How a node's kernel slides over the spatial axes. */
final class Window {
    private final NodeContext call;
    private final DataFormat channels;
    private final long[] kernel;
    private final long[] strides;
    private final long[] dilations;

    private Window(NodeContext call, DataFormat channels, long[] kernel, long[] dilations) {
        this.call = call;
        this.channels = channels;
        this.kernel = kernel;
        this.strides = sizes(call, channels, "strides");
        this.dilations = dilations;
    }

    /** The window of a convolution, whose filter is its second input. */
    static Window of(NodeContext c) {
        long[] filter = c.positive("filter", c.input(1).shape());
        DataFormat channels = DataFormat.of(c, filter.length);
        return new Window(
                c, channels, Arrays.copyOfRange(filter, 0, filter.length - 2), sizes(c, channels, "dilations"));
    }

    static Window ofPool(NodeContext c, DataFormat channels) {
        return new Window(c, channels, sizes(c, channels, "ksize"), sizes(c, channels, "dilations"));
    }

    Window dilated(long... factors) {
        return new Window(call, channels, kernel, factors);
    }

    DataFormat channels() {
        return channels;
    }

    long[] strides() {
        return strides.clone();
    }

    long[] dilations() {
        return dilations.clone();
    }

    /** Whether it covers two axes before the channels, with no padding, stride or dilation. */
    boolean isPlain() {
        return channels.last()
                && kernel.length == 2
                && padding().equals("VALID")
                && LongStream.concat(LongStream.of(strides), LongStream.of(dilations))
                        .allMatch(n -> n == 1);
    }

    boolean isSame() {
        return padding().equals("SAME");
    }

    /** The explicit widths before (side 0) or after (side 1) each spatial axis. */
    long[] given(int side) {
        long[] pairs = call.attributes().integers("explicit_paddings", new long[2 * channels.rank()]);
        return channels.spatial(IntStream.range(0, channels.rank())
                .mapToLong(i -> pairs[2 * i + side])
                .toArray());
    }

    Emitter.Draft on(Emitter.Draft node) {
        return node.with("kernel_shape", kernel).with("strides", strides);
    }

    /** The pads are explicit unless they depend on a free length. */
    Emitter.Draft padded(Emitter.Draft node, Value x) {
        if (!isSame()) {
            return on(node).with(
                            "pads",
                            LongStream.concat(LongStream.of(given(0)), LongStream.of(given(1)))
                                    .toArray());
        }
        Map.Entry<String, Object> padding = sliding(x)
                .samePadding(true)
                .orElseThrow(() -> new UnsupportedFeatureException(KernelGeometry.NO_SAME_PADDING));
        return on(node).with(padding.getKey(), padding.getValue());
    }

    /** This window over an input that has its channels first. */
    KernelGeometry sliding(Value x) {
        long[] lengths =
                LongStream.range(0, kernel.length).map(i -> x.length(i + 2)).toArray();
        return new KernelGeometry(lengths, kernel, strides, dilations);
    }

    private String padding() {
        return call.attributes().text("padding", "VALID");
    }

    /** The spatial part of an attribute that has a value for every axis, such as {@code strides}. */
    static long[] sizes(NodeContext c, DataFormat channels, String key) {
        long[] all = c.attributes()
                .integers(
                        key, LongStream.generate(() -> 1).limit(channels.rank()).toArray());
        c.refuseIf(all[0] != 1 || all[channels.axis(1)] != 1, "'" + key + "' across the batch or the channels");
        return c.positive(key, channels.spatial(all));
    }
}

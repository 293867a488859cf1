package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.KernelGeometry;
import io.millrace.engine.internal.format.UnsupportedFeatureException;
import io.millrace.engine.internal.graph.GraphBuilder;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The kernel size, strides, dilations and padding of a convolution or pooling layer. */
final class Window {
    final int axes;
    final long[] kernel;
    final long[] strides;
    final long[] dilations;

    /** The input's spatial lengths, with -1 for a dynamic one. */
    final long[] lengths;

    final KernelGeometry geometry;

    private final NodeContext c;

    Window(NodeContext c, long[] kernel) {
        this.c = c;
        this.axes = kernel.length;
        this.kernel = kernel;
        this.strides = c.integers("strides", axes, 1);
        this.dilations = c.integers("dilations", axes, 1);
        this.lengths = Arrays.copyOfRange(c.shape(0), 2, c.rank(0));
        this.geometry = new KernelGeometry(lengths, kernel, strides, dilations);
        if (lengths.length != axes || any(i -> kernel[i] < 1 || strides[i] < 1 || dilations[i] < 1)) {
            throw new IllegalArgumentException("its kernel, strides or dilations do not fit its input");
        }
    }

    String autoPad() {
        return c.choice("auto_pad", "explicit", "notset", "valid", "same_upper", "same_lower");
    }

    boolean padsToSame() {
        return autoPad().startsWith("same");
    }

    /** The padding before each axis and then after each. Empty where it depends on a dynamic length. */
    Optional<long[]> pads() {
        return padsToSame() ? geometry.samePads(autoPad().equals("same_upper")) : Optional.of(statedPads());
    }

    /** The padding in the attributes, which counts only where {@code auto_pad} is off. */
    long[] statedPads() {
        return padsToSame() || autoPad().equals("valid")
                ? new long[2 * axes]
                : joined(c.integers("pads_begin", axes, 0), c.integers("pads_end", axes, 0));
    }

    /** Begins a node that has this window, with its padding. */
    GraphBuilder.Draft node(String op, String... operands) {
        GraphBuilder.Draft node = unpadded(op, operands);
        return padsToSame()
                ? node.with(geometry.samePadding(autoPad().equals("same_upper"))
                        .orElseThrow(() -> new UnsupportedFeatureException(KernelGeometry.NO_SAME_PADDING)))
                : node.with("pads", statedPads());
    }

    GraphBuilder.Draft unpadded(String op, String... operands) {
        return c.node(op, operands)
                .with("kernel_shape", kernel)
                .with("strides", strides)
                .with("dilations", dilations);
    }

    /** Pads a value's spatial axes with an operator of its own, which can also crop. */
    String pad(String value, long[] pads, double filling) {
        long[] none = new long[2];
        long[] all =
                joined(joined(none, Arrays.copyOf(pads, axes)), joined(none, Arrays.copyOfRange(pads, axes, 2 * axes)));
        return c.add("Pad", value, c.ints(all), c.scalar(filling));
    }

    /** Splits each axis's total padding between its two ends. */
    long[] halves(long[] totals, boolean oddAtEnd) {
        long[] small = each(i -> totals[i] / 2);
        long[] large = each(i -> totals[i] - small[i]);
        return oddAtEnd ? joined(small, large) : joined(large, small);
    }

    long[] each(IntToLongFunction ofAxis) {
        return IntStream.range(0, axes).mapToLong(ofAxis).toArray();
    }

    boolean any(IntPredicate ofAxis) {
        return IntStream.range(0, axes).anyMatch(ofAxis);
    }

    static long[] joined(long[] first, long[] second) {
        return LongStream.concat(Arrays.stream(first), Arrays.stream(second)).toArray();
    }
}

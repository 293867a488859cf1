package io.millrace.engine.internal.pass.match;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The map {@code x * scale + offset}, with one pair of numbers for all channels of an NCHW value, or one for each. */
public final class ChannelAffine {
    public static final ChannelAffine IDENTITY = of(1, 0);

    private static final Set<String> ARITHMETIC = Set.of("Add", "Sub", "Mul", "Div");

    private final double[] scales;
    private final double[] offsets;

    private ChannelAffine(double[] scales, double[] offsets) {
        boolean uniform = IntStream.range(1, scales.length)
                .allMatch(channel -> scales[channel] == scales[0] && offsets[channel] == offsets[0]);
        this.scales = uniform ? new double[] {scales[0]} : scales;
        this.offsets = uniform ? new double[] {offsets[0]} : offsets;
    }

    public static ChannelAffine of(double scale, double offset) {
        return new ChannelAffine(new double[] {scale}, new double[] {offset});
    }

    /** What a node does to one of its inputs, if it is arithmetic with a finite constant that keeps that input's shape. */
    public static Optional<ChannelAffine> of(Node node, String input, GraphIndex index) {
        if (!ARITHMETIC.contains(node.op())) {
            return Optional.empty();
        }
        boolean first = node.input(0).equals(input);
        return index.constant(node.input(first ? 1 : 0))
                .filter(constant -> constant.type() == DataType.FLOAT32)
                .flatMap(constant -> of(node.op(), first, constant)
                        .filter(map -> map.all(c -> Double.isFinite(map.scale(c) + map.offset(c))))
                        .filter(map -> fits(constant, input, index)));
    }

    /** This map, and then another. */
    public ChannelAffine then(ChannelAffine next) {
        double[] scale = new double[Math.max(scales.length, next.scales.length)];
        double[] offset = new double[scale.length];
        Arrays.setAll(scale, c -> scale(c) * next.scale(c));
        Arrays.setAll(offset, c -> next.apply(c, offset(c)));
        return new ChannelAffine(scale, offset);
    }

    public double apply(int channel, double x) {
        return x * scale(channel) + offset(channel);
    }

    public double scale(int channel) {
        return scales[channel % scales.length];
    }

    public double offset(int channel) {
        return offsets[channel % offsets.length];
    }

    /** The input that gives zero. */
    public double root(int channel) {
        return -offset(channel) / scale(channel);
    }

    public boolean isUniform() {
        return scales.length == 1;
    }

    /** Whether something holds for every channel. */
    public boolean all(IntPredicate holds) {
        return IntStream.range(0, scales.length).allMatch(holds);
    }

    public boolean isIncreasing() {
        return all(channel -> scale(channel) > 0);
    }

    private static Optional<ChannelAffine> of(String op, boolean inputIsFirst, Tensor constant) {
        if (constant.count() == 0
                || (constant.count() > 1 && (constant.rank() < 3 || constant.length(-3) != constant.count()))) {
            return Optional.empty();
        }
        double[] scale = new double[constant.count()];
        double[] offset = new double[scale.length];
        switch (op) {
            case "Mul" -> Arrays.setAll(scale, constant::getDouble);
            case "Div" -> Arrays.setAll(scale, c -> inputIsFirst ? 1 / constant.getDouble(c) : Double.NaN);
            case "Add" -> {
                Arrays.fill(scale, 1);
                Arrays.setAll(offset, constant::getDouble);
            }
            default -> {
                Arrays.fill(scale, inputIsFirst ? 1 : -1);
                Arrays.setAll(offset, c -> -scale[c] * constant.getDouble(c));
            }
        }
        return Optional.of(new ChannelAffine(scale, offset));
    }

    private static boolean fits(Tensor constant, String input, GraphIndex index) {
        if (constant.rank() == 0) {
            return true;
        }
        long[] shape = index.spec(input).shape();
        return constant.rank() <= shape.length
                && (constant.count() == 1 || (shape.length == 4 && shape[1] == constant.count()));
    }
}

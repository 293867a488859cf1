package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.tensor.DataType;
import java.util.Arrays;

/**
 * Rounds to one of several levels between the ends of an input range, and spreads those levels over an output range.
 * The layers around it compute in {@code float32}, so that no processor's integer arithmetic changes the answers. That
 * is why no {@code DequantizeLinear} is written: behind one, the runtime rounds a convolution's weights again, and more
 * coarsely.
 */
final class FakeQuantizeRule {
    private static final int BYTE_STEPS = 255;

    /** A range whose ends lie this near to whole steps from zero is meant to have a zero point. */
    private static final double ZERO_POINT_SLACK = 1e-3;

    private FakeQuantizeRule() {}

    static void addTo(Rules rules) {
        rules.one("FakeQuantize", FakeQuantizeRule::quantize);
    }

    private static String quantize(NodeContext op) {
        op.choice("auto_broadcast", "numpy", "none", "explicit");
        String steps = op.scalar((double) op.integer("levels") - 1);
        String step = op.add("Div", op.add("Sub", op.in(4), op.in(3)), steps);
        String aboveLowest = op.add("Mul", level(op, steps), step);
        return isOneNumber(op, 3) && op.constant(3).getDouble(0) == 0
                ? aboveLowest
                : op.add("Add", aboveLowest, op.in(3));
    }

    private static String level(NodeContext op, String steps) {
        String x = op.in(0, DataType.FLOAT32);
        boolean bytes = op.integer("levels") == BYTE_STEPS + 1;
        if (bytes && isOneNumber(op, 1) && isOneNumber(op, 2)) {
            double step = (op.constant(2).getDouble(0) - op.constant(1).getDouble(0)) / BYTE_STEPS;
            double zero = -op.constant(1).getDouble(0) / step;
            double zeroPoint = Math.max(0, Math.min(BYTE_STEPS, Math.rint(zero)));
            if (step > 0 && Math.abs(zero - zeroPoint) < ZERO_POINT_SLACK) {
                return asByte(op, x, step, zeroPoint);
            }
        }
        String range = op.add("Sub", op.in(2), op.in(1));
        // Weights that are all zero have an empty range.
        String width = op.add("Where", op.add("Equal", range, op.scalar(0)), op.scalar(1e-30), range);
        String position = op.add("Mul", op.add("Sub", x, op.in(1)), op.add("Div", steps, width));
        return bytes ? asByte(op, position, 1, 0) : op.add("Round", op.add("Clip", position, op.scalar(0), steps));
    }

    /** Scales, rounds and clips in one quick operator. */
    private static String asByte(NodeContext op, String x, double step, double zeroPoint) {
        String bytes = op.add("QuantizeLinear", x, op.scalar(step), op.graph().scalar(DataType.UINT8, zeroPoint));
        return op.cast(bytes, DataType.FLOAT32);
    }

    private static boolean isOneNumber(NodeContext op, int input) {
        return op.isConstant(input) && Arrays.stream(op.shape(input)).allMatch(length -> length == 1);
    }
}

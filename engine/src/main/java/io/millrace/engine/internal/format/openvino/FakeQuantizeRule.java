package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.tensor.DataType;
import java.util.Arrays;

/**
 * {@code FakeQuantize}: rounds its input to evenly spaced levels in an input range, and maps those to an output range.
 * The layers around it compute in {@code float32}, so the results do not depend on a processor's integer arithmetic. No
 * {@code DequantizeLinear} is written, because after one the runtime would quantise a convolution's weights again, more
 * coarsely.
 */
final class FakeQuantizeRule {
    private static final int BYTE_STEPS = 255;

    /** A zero point this close to an integer is taken to be that integer. */
    private static final double ZERO_POINT_SLACK = 1e-3;

    private FakeQuantizeRule() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("FakeQuantize", FakeQuantizeRule::quantize);
    }

    private static String quantize(NodeContext c) {
        c.choice("auto_broadcast", "numpy", "none", "explicit");
        String steps = c.scalar((double) c.integer("levels") - 1);
        String step = c.add("Div", c.add("Sub", c.input(4), c.input(3)), steps);
        String aboveLowest = c.add("Mul", level(c, steps), step);
        return isOneNumber(c, 3) && c.constant(3).getDouble(0) == 0
                ? aboveLowest
                : c.add("Add", aboveLowest, c.input(3));
    }

    private static String level(NodeContext c, String steps) {
        String x = c.input(0, DataType.FLOAT32);
        boolean bytes = c.integer("levels") == BYTE_STEPS + 1;
        if (bytes && isOneNumber(c, 1) && isOneNumber(c, 2)) {
            double step = (c.constant(2).getDouble(0) - c.constant(1).getDouble(0)) / BYTE_STEPS;
            double zero = -c.constant(1).getDouble(0) / step;
            double zeroPoint = Math.max(0, Math.min(BYTE_STEPS, Math.rint(zero)));
            if (step > 0 && Math.abs(zero - zeroPoint) < ZERO_POINT_SLACK) {
                return asByte(c, x, step, zeroPoint);
            }
        }
        String range = c.add("Sub", c.input(2), c.input(1));
        // Weights that are all zero have an empty range.
        String width = c.add("Where", c.add("Equal", range, c.scalar(0)), c.scalar(1e-30), range);
        String position = c.add("Mul", c.add("Sub", x, c.input(1)), c.add("Div", steps, width));
        return bytes ? asByte(c, position, 1, 0) : c.add("Round", c.add("Clip", position, c.scalar(0), steps));
    }

    /** Scales, rounds and clips in one quick operator. */
    private static String asByte(NodeContext c, String x, double step, double zeroPoint) {
        String bytes = c.add("QuantizeLinear", x, c.scalar(step), c.graph().scalar(DataType.UINT8, zeroPoint));
        return c.cast(bytes, DataType.FLOAT32);
    }

    private static boolean isOneNumber(NodeContext c, int input) {
        return c.isConstant(input) && Arrays.stream(c.shape(input)).allMatch(length -> length == 1);
    }
}

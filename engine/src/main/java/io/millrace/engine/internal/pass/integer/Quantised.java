package io.millrace.engine.internal.pass.integer;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.pass.match.ChannelAffine;
import io.millrace.engine.tensor.DataType;

/**
 * A float value that is known to be a function of a {@code uint8} one.
 *
 * @param bytes the name of that value
 * @param levels from a byte to the float that it stands for
 */
record Quantised(String bytes, ChannelAffine levels) {
    /** A difference of so small a part of a level is the rounding of the model's own constants. */
    static final double SLACK = 2e-3;

    /** The byte that is nearest to zero. */
    int zeroPoint() {
        return nearestByte(levels.root(0));
    }

    /** Whether one byte stands for zero in all channels, to within this part of a level. */
    boolean hasZeroPoint(double slack) {
        return levels.all(channel -> Math.abs(levels.root(channel) - zeroPoint()) <= slack);
    }

    /** Whether {@code DequantizeLinear} describes it, with one scale and one zero point. */
    boolean isLinear() {
        return levels.isUniform() && levels.isIncreasing() && hasZeroPoint(SLACK);
    }

    boolean hasLevelsOf(Quantised other) {
        return levels.isUniform()
                && other.levels.isUniform()
                && Math.abs(levels.apply(0, 0) - other.levels.apply(0, 0)) <= SLACK * levels.scale(0)
                && Math.abs(levels.apply(0, 255) - other.levels.apply(0, 255)) <= SLACK * levels.scale(0);
    }

    String zeroPoint(GraphBuilder graph) {
        return graph.scalar(DataType.UINT8, zeroPoint());
    }

    static int nearestByte(double level) {
        return (int) Math.max(0, Math.min(255, Math.rint(level)));
    }
}

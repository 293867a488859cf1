package io.millrace.engine.internal.pass.integer;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * Float weights as the signed bytes that they were made from, with a scale for each filter.
 *
 * @param bytes the filters lie along the first axis
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record IntegerWeights(Tensor bytes, double[] scales) {
    /** The part of a step that the rounding of a product may come to. */
    private static final double SLACK = 1e-3;

    /** Empty unless every filter holds only whole multiples of one number, from -128 to 127. */
    static Optional<IntegerWeights> of(Tensor weights) {
        float[] all = weights.floats();
        double[] scales = new double[weights.length(0)];
        int size = all.length / scales.length;
        byte[] bytes = new byte[all.length];
        for (int filter = 0; filter < scales.length; filter++) {
            scales[filter] = quantise(all, filter * size, (filter + 1) * size, bytes);
            if (Double.isNaN(scales[filter])) {
                return Optional.empty();
            }
        }
        return Optional.of(
                new IntegerWeights(Tensor.wrap(DataType.INT8, ByteBuffer.wrap(bytes), weights.shape()), scales));
    }

    /** The sum of a filter's bytes. */
    long sum(int filter) {
        ByteBuffer all = bytes.bytes();
        int size = bytes.count() / scales.length;
        long sum = 0;
        for (int i = filter * size; i < (filter + 1) * size; i++) {
            sum += all.get(i);
        }
        return sum;
    }

    /** Writes a filter's bytes, and gives their scale: 0 for a filter of zeros, and NaN if there is none. */
    private static double quantise(float[] weights, int from, int to, byte[] bytes) {
        double largest = 0;
        for (int i = from; i < to; i++) {
            largest = Math.max(largest, Math.abs(weights[i]));
        }
        if (largest == 0) {
            return 0;
        }
        for (int steps = 128; steps > 0; steps--) {
            int i = from;
            for (; i < to; i++) {
                double level = weights[i] / largest * steps;
                bytes[i] = (byte) Math.round(level);
                if (!(Math.abs(level - bytes[i]) <= SLACK)) {
                    break;
                }
            }
            if (i == to) {
                return largest / steps;
            }
        }
        return Double.NaN;
    }
}

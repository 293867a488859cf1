package io.millrace.engine.internal.support;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.Arrays;

/** The relative error between two tensors. */
public final class Distance {
    private Distance() {}

    /** The L2 norm of the difference over that of the reference. Infinite where the shapes differ. */
    public static double relative(Tensor reference, Tensor other) {
        if (!Arrays.equals(reference.shape(), other.shape())) {
            return Double.POSITIVE_INFINITY;
        }
        if (reference.type() == DataType.STRING) {
            return reference.equals(other) ? 0 : 1;
        }
        float[] expected = reference.floats();
        float[] actual = other.floats();
        double difference = 0;
        double norm = 0;
        for (int i = 0; i < expected.length; i++) {
            difference += (double) (actual[i] - expected[i]) * (actual[i] - expected[i]);
            norm += (double) expected[i] * expected[i];
        }
        return difference == 0 ? 0 : Math.sqrt(difference / norm);
    }
}

package io.millrace.engine.internal.support;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.Random;

/** Seeded random inputs, for running a model when there are no real ones. */
public final class Noise {
    private Noise() {}

    /** A tensor of a static shape, with values drawn uniformly from {@code low} up to {@code high}. Strings are empty. */
    public static Tensor of(TensorSpec spec, Random random, double low, double high) {
        long[] shape = spec.shape();
        if (spec.type() == DataType.STRING) {
            return Tensor.zeros(DataType.STRING, shape);
        }
        double[] values =
                random.doubles(DataType.UINT8.sizeBytes(shape), low, high).toArray();
        return Tensor.of(values, shape).cast(spec.type());
    }

    /** Seeded values between -1 and 1, or small integer codes, with this length on the spec's dynamic axis. */
    public static Tensor sequence(TensorSpec spec, int length, long seed) {
        long[] shape = Arrays.stream(spec.shape())
                .map(axis -> axis < 0 ? length : axis)
                .toArray();
        TensorSpec fixed = TensorSpec.of(spec.name(), spec.type(), shape);
        Random random = new Random(seed);
        return spec.type().isFloating() ? of(fixed, random, -1, 1) : of(fixed, random, 0, 4);
    }
}

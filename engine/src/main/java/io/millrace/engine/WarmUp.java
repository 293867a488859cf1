package io.millrace.engine;

import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.internal.support.Noise;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A run on zeros that is known to work. It takes the first run's cost away from the first record, and later shows
 * whether failures are the records' fault.
 *
 * @param shapes the inputs of that run; null if no such run works
 * @param onNoise whether the floats are seeded noise, for a model that fails on zeros
 */
record WarmUp(@Nullable List<TensorSpec> shapes, boolean onNoise) {
    /** A model does not say which lengths its dynamic axes may have, so some common ones are tried. */
    private static final long[] DYNAMIC_LENGTHS = {64, 1, 512};

    private static final long MAX_GUESSED_BYTES = 16 << 20;
    private static final Duration TIME_LIMIT = Duration.ofMinutes(2);

    static WarmUp find(Session session, List<TensorSpec> inputs) {
        boolean fixed = inputs.stream().allMatch(TensorSpec::isFixed);
        for (long length : DYNAMIC_LENGTHS) {
            List<TensorSpec> shapes =
                    inputs.stream().map(input -> guess(input, length)).toList();
            if (!fixed && shapes.stream().anyMatch(spec -> spec.type().sizeBytes(spec.shape()) > MAX_GUESSED_BYTES)) {
                continue;
            }
            try {
                return firstThatRuns(session, shapes);
            } catch (RecordException e) {
                // Zeros may be no valid value for a control input, such as a length or a sample rate.
                if (fixed && inputs.stream().allMatch(input -> input.type().isFloating() && input.rank() > 1)) {
                    throw new ModelException("it fails on an input of its own shape: " + e.getMessage(), e);
                }
            }
        }
        return new WarmUp(null, false);
    }

    private static WarmUp firstThatRuns(Session session, List<TensorSpec> shapes) {
        try {
            session.run(values(shapes, false), TIME_LIMIT);
            return new WarmUp(shapes, false);
        } catch (RecordException onZeros) {
            session.run(values(shapes, true), TIME_LIMIT);
            return new WarmUp(shapes, true);
        }
    }

    /** The inputs of that run; none if no such run works. */
    Optional<Map<String, Tensor>> inputs() {
        return Optional.ofNullable(shapes).map(specs -> values(specs, onNoise));
    }

    void repeat(Session session, Duration timeout) {
        try {
            if (shapes != null) {
                session.run(values(shapes, onNoise), timeout);
            }
        } catch (RecordException e) {
            throw new ModelException(
                    "the model now fails on its warm-up input too, so the records are not the cause: " + e.getMessage(),
                    e);
        }
    }

    private static TensorSpec guess(TensorSpec input, long dynamicLength) {
        long[] shape = input.shape();
        for (int axis = 0; axis < shape.length; axis++) {
            if (shape[axis] < 0) {
                shape[axis] = axis == 0 && shape.length > 1 ? 1 : dynamicLength;
            }
        }
        return TensorSpec.of(input.name(), input.type(), shape);
    }

    private static Map<String, Tensor> values(List<TensorSpec> specs, boolean noise) {
        Random random = new Random(0);
        return specs.stream()
                .collect(Collectors.toMap(
                        TensorSpec::name,
                        spec -> noise && spec.type().isFloating()
                                ? Noise.of(spec, random, 0, 1)
                                : Tensor.zeros(spec.type(), spec.shape())));
    }
}

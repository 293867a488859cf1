package io.millrace.engine.internal.chunked;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.RecordException;
import io.millrace.engine.internal.support.Noise;
import io.millrace.engine.internal.support.PassFailure;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Checks that chunked inference gives the same output as running the original graph on the whole input. */
final class EquivalenceCheck {
    /** A relative L2 error. Rounding stays far below it, and a misplaced frame is far above it. */
    private static final double TOLERANCE = 1e-3;

    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    private EquivalenceCheck() {}

    /**
     * Whether the outputs agree at each of these lengths that the original graph accepts. It must accept at least one.
     */
    static boolean holdsAt(ChunkedModel chunked, UnaryOperator<Map<String, Tensor>> whole, int... lengths) {
        TensorSpec spec = chunked.signature().input();
        boolean checked = false;
        for (int length : Arrays.stream(lengths).distinct().toArray()) {
            Tensor input = Noise.sequence(spec, length, 3);
            Map<String, Tensor> expected;
            try {
                expected = whole.apply(Map.of(spec.name(), input));
            } catch (RecordException notThisLength) {
                continue;
            }
            if (!holds(chunked, input, expected)) {
                return false;
            }
            checked = true;
        }
        return checked;
    }

    /** Whether an input, fed in chunks of growing length, gives these outputs. A strategy that throws does not. */
    static boolean holds(ChunkedModel chunked, Tensor input, Map<String, Tensor> expected) {
        try {
            Map<String, Tensor> actual = chunked.stream(input, chunk -> 1 + chunk * chunk / 2, TIMEOUT);
            return actual.keySet().equals(expected.keySet())
                    && expected.entrySet().stream()
                            .allMatch(
                                    output -> between(output.getValue(), requireNonNull(actual.get(output.getKey()))));
        } catch (RecordException e) {
            return false;
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            PassFailure.report("a chunking strategy", e);
            return false;
        }
    }

    static boolean between(Tensor expected, Tensor actual) {
        if (!Arrays.equals(expected.shape(), actual.shape())) {
            return false;
        }
        double difference = 0;
        double norm = 0;
        for (int i = 0, count = expected.count(); i < count; i++) {
            double value = expected.getDouble(i);
            // Noise may be outside a model's domain, as for a logarithm; that says nothing about the streaming.
            if (Double.isFinite(value)) {
                difference += (actual.getDouble(i) - value) * (actual.getDouble(i) - value);
                norm += value * value;
            }
        }
        return difference <= TOLERANCE * TOLERANCE * norm;
    }
}

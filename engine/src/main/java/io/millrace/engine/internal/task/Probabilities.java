package io.millrace.engine.internal.task;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import java.util.Arrays;

/** Makes and checks scores from 0 to 1. */
public final class Probabilities {
    /** Quantised and half-precision graphs overshoot by a step or two. */
    private static final double ROUNDING = 0.01;

    private Probabilities() {}

    public static boolean holds(double value) {
        return value >= -ROUNDING && value <= 1 + ROUNDING;
    }

    /** A model's score, from 0 to 1, or a {@link RecordException}. */
    public static double checked(double score) {
        check(score);
        return Math.max(0, Math.min(1, score));
    }

    /** Throws a {@link RecordException} for a value that is no score. */
    public static void check(double score) {
        if (!holds(score)) {
            throw new RecordException(
                    FailureKind.INFERENCE, "the model gives " + (float) score + " where a score from 0 to 1 should be");
        }
    }

    public static double sigmoid(double logit) {
        return 1 / (1 + Math.exp(-logit));
    }

    public static double[] softmax(double[] logits) {
        double max = Arrays.stream(logits).max().orElse(0);
        double[] odds =
                Arrays.stream(logits).map(logit -> Math.exp(logit - max)).toArray();
        double sum = Arrays.stream(odds).sum();
        return Arrays.stream(odds).map(value -> value / sum).toArray();
    }
}

package io.millrace.engine;

import java.util.Locale;

/** What can be wrong with a record. A later release may add a kind. */
public enum FailureKind {
    EMPTY,
    TOO_LARGE,
    UNSUPPORTED_FORMAT,
    CORRUPT,
    BAD_SHAPE,
    BAD_SEQUENCE,
    MODEL_CHANGED,
    TIMEOUT,
    INFERENCE;

    /** The spelling in dead letters and metrics, such as {@code too-large}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

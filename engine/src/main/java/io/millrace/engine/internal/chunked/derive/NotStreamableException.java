package io.millrace.engine.internal.chunked.derive;

/**
 * Says why no step graph can be derived from a graph. This is an expected outcome, and the next strategy is then tried.
 */
public final class NotStreamableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NotStreamableException(String reason) {
        super(reason);
    }

    static void unless(boolean holds, String reason) {
        if (!holds) {
            throw new NotStreamableException(reason);
        }
    }
}

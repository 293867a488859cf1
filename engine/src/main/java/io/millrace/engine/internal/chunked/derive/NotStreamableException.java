package io.millrace.engine.internal.chunked.derive;

/** Why no step can be derived from a graph. */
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

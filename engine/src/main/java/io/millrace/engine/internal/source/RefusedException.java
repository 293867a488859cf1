package io.millrace.engine.internal.source;

import java.io.IOException;

/** A server's refusal of a request, which does not tell whether the file exists. Asking again would not help. */
final class RefusedException extends IOException {
    private static final long serialVersionUID = 1;

    RefusedException(String reason) {
        super(reason);
    }
}

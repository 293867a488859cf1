package io.millrace.video.internal.source;

import org.jspecify.annotations.Nullable;

/** A video cannot be opened or read on. The message is one line, without the video's name and without secrets. */
public final class SourceException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean denied;

    SourceException(String message) {
        this(message, false, null);
    }

    SourceException(String message, boolean denied, @Nullable Throwable cause) {
        super(message, cause);
        this.denied = denied;
    }

    /** Whether the server refused the password. Trying again may make a camera lock the account. */
    public boolean isDenied() {
        return denied;
    }
}

package io.millrace.tasks.internal.settings;

import java.util.List;

/** A job that cannot be run as it is set up. The message is for the user, with one line for each problem. */
public final class JobException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public JobException(String message) {
        super(message);
    }

    public JobException(String message, Throwable cause) {
        super(message, cause);
    }

    /** Throws all the problems together, if there are any. */
    public static void throwIfAny(List<String> problems) {
        if (!problems.isEmpty()) {
            throw new JobException(String.join("\n", problems));
        }
    }
}

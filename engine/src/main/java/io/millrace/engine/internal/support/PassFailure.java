package io.millrace.engine.internal.support;

import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports an optional pass that matched a graph and then failed, which is a bug. The model still runs correctly without
 * the pass, so the load goes on, but the failure must not be mistaken for a pass that does not apply.
 */
public final class PassFailure {
    private static final Logger LOG = LoggerFactory.getLogger(PassFailure.class);

    private PassFailure() {}

    /**
     * Logs a warning with the stack trace, and returns its text for a message to the user.
     *
     * @throws CancellationException if that is the cause: the load was interrupted, and the pass is not at fault
     */
    public static String report(String pass, RuntimeException cause) {
        if (cause instanceof CancellationException) {
            throw cause;
        }
        String text = pass + " failed, which is a bug in Millrace (" + cause + ")";
        LOG.warn("{}; the model is loaded without it", text, cause);
        return text;
    }
}

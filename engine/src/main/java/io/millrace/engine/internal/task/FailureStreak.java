package io.millrace.engine.internal.task;

import io.millrace.engine.Failure;
import io.millrace.engine.FailureKind;
import io.millrace.engine.ModelException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Tells a broken model or machine from bad records, so that a whole topic is never drained into the dead-letter topic.
 */
public final class FailureStreak {
    private static final int LENGTH = 20;

    private final Leases leases;
    private final Duration timeout;
    private int failures;

    public FailureStreak(Leases leases, Duration timeout) {
        this.leases = leases;
        this.timeout = timeout;
    }

    /**
     * Takes a record's outcome. After 20 failed runs in a row, each engine's warm-up is run again as a health check.
     *
     * @throws ModelException if a health check fails too
     */
    public void observe(@Nullable Failure failure) {
        if (failure == null) {
            failures = 0;
        } else if ((failure.kind() == FailureKind.TIMEOUT || failure.kind() == FailureKind.INFERENCE)
                && ++failures == LENGTH) {
            failures = 0;
            leases.engines().forEach(engine -> engine.checkHealth(timeout));
        }
    }
}

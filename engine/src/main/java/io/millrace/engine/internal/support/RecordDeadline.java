package io.millrace.engine.internal.support;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;

/**
 * The time limit of the record that the current thread works on. It goes with the thread so that it reaches the
 * decoders through any task, a user's own included, and they poll it.
 */
public final class RecordDeadline {
    private static final ThreadLocal<RecordDeadline> CURRENT = new ThreadLocal<>();
    private static final RecordDeadline NONE = new RecordDeadline(Long.MAX_VALUE);

    private final long startNanos = System.nanoTime();
    private final long limitNanos;

    private RecordDeadline(long limitNanos) {
        this.limitNanos = limitNanos;
    }

    /** Does the work with this time limit as the current one. */
    public static <T> T within(Duration limit, Supplier<T> work) {
        RecordDeadline outer = CURRENT.get();
        CURRENT.set(new RecordDeadline(limit.toNanos()));
        try {
            return work.get();
        } finally {
            if (outer == null) {
                CURRENT.remove();
            } else {
                CURRENT.set(outer);
            }
        }
    }

    /** The current thread's deadline, which never passes outside {@link #within}. */
    public static RecordDeadline current() {
        RecordDeadline current = CURRENT.get();
        return current == null ? NONE : current;
    }

    /**
     * Returns if the work may go on.
     *
     * @throws RecordException if the time is up
     * @throws CancellationException if the thread is interrupted, as when Flink cancels a task
     */
    public void check() {
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException("decoding was cancelled");
        }
        if (System.nanoTime() - startNanos > limitNanos) {
            throw new RecordException(FailureKind.TIMEOUT, "the record ran past its time limit while it was decoded");
        }
    }
}

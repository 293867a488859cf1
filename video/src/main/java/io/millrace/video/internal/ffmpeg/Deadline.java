package io.millrace.video.internal.ffmpeg;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.bytedeco.ffmpeg.avformat.AVIOInterruptCB;
import org.bytedeco.javacpp.Pointer;

/**
 * Ends a thread's wait for the network when its time is up or it is cancelled. A socket's timeout would not do: a camera
 * whose picture has stopped may still send reports.
 */
public final class Deadline {
    private static final ThreadLocal<Deadline> CURRENT = new ThreadLocal<>();

    private final Duration patience;
    private final BooleanSupplier cancelled;
    private long startNanos;

    public Deadline(Duration patience, BooleanSupplier cancelled) {
        this.patience = patience;
        this.cancelled = cancelled;
    }

    void restart() {
        startNanos = System.nanoTime();
        CURRENT.set(this);
    }

    boolean hasPassed() {
        return cancelled.getAsBoolean() || System.nanoTime() - startNanos > patience.toNanos();
    }

    /** JavaCPP allows only ten instances of a callback, so one serves all threads. */
    static final class Callback extends AVIOInterruptCB.Callback_Pointer {
        static final Callback INSTANCE = new Callback();

        @Override
        public int call(Pointer unused) {
            Deadline deadline = CURRENT.get();
            return deadline != null && deadline.hasPassed() ? 1 : 0;
        }
    }
}

package io.millrace.cli.feed;

import java.util.concurrent.locks.LockSupport;

/** Holds work back to a steady rate, without drift. */
final class Pace {
    private long startNanos;
    private boolean started;

    /** Waits until this long after the first call. */
    void awaitSecond(double seconds) {
        if (!started) {
            started = true;
            startNanos = System.nanoTime();
        }
        long dueNanos = startNanos + (long) (seconds * 1e9);
        while (dueNanos - System.nanoTime() > 0) {
            LockSupport.parkNanos(dueNanos - System.nanoTime());
        }
    }
}

package io.millrace.operators.internal.flink;

/** Drives an idle clock as one sender does. */
public final class TestClock {
    private TestClock() {}

    public static void advance(IdleClock clock, long durationMs) {
        for (long ms = 0; ms <= durationMs; ms += 10) {
            clock.advance(IdleClock.heartbeat(0, 1, ms));
        }
    }
}

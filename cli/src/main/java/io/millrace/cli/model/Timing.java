package io.millrace.cli.model;

import java.util.Arrays;
import java.util.stream.DoubleStream;

/** The times of repeated calls, once they are warm. */
record Timing(int calls, double medianMs, double p99Ms, double perSecond) {
    private static final int MIN_CALLS = 5;

    /** Warms up for a third of the time given, and then measures for all of it. */
    static Timing of(Runnable call, int itemsPerCall, double seconds) {
        times(call, seconds / 3, 2);
        return of(times(call, seconds, MIN_CALLS), itemsPerCall);
    }

    static Timing of(DoubleStream timesMs, int itemsPerCall) {
        double[] sortedMs = timesMs.sorted().toArray();
        double totalMs = Arrays.stream(sortedMs).sum();
        return new Timing(
                sortedMs.length,
                sortedMs[sortedMs.length / 2],
                sortedMs[(int) Math.ceil(sortedMs.length * 0.99) - 1],
                1000.0 * sortedMs.length * itemsPerCall / totalMs);
    }

    private static DoubleStream times(Runnable call, double seconds, int minCalls) {
        DoubleStream.Builder timesMs = DoubleStream.builder();
        long endNanos = System.nanoTime() + (long) (seconds * 1e9);
        for (int calls = 0; calls < minCalls || System.nanoTime() - endNanos < 0; calls++) {
            long startNanos = System.nanoTime();
            call.run();
            timesMs.add((double) (System.nanoTime() - startNanos) / 1e6);
        }
        return timesMs.build();
    }
}

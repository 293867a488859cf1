package io.millrace.cli.watch;

import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/** How many a second, over a window that spans several checkpoints, since results are committed in bursts. */
final class Rate {
    private static final long WINDOW_MS = 12_000;
    private static final long BUCKET_MS = 100;
    private static final long LEAST_SPAN_MS = 2000;

    private final LongSupplier clock;
    private final long startMs;
    private final NavigableMap<Long, Long> buckets = new TreeMap<>();

    Rate(LongSupplier clock) {
        this.clock = clock;
        this.startMs = clock.getAsLong();
    }

    void add(long count) {
        window().merge(clock.getAsLong() / BUCKET_MS, count, Long::sum);
    }

    double perSecond() {
        long spanMs = Math.max(LEAST_SPAN_MS, Math.min(WINDOW_MS, clock.getAsLong() - startMs));
        return window().values().stream().mapToDouble(Long::doubleValue).sum() * 1000 / (double) spanMs;
    }

    private NavigableMap<Long, Long> window() {
        buckets.headMap((clock.getAsLong() - WINDOW_MS) / BUCKET_MS, true).clear();
        return buckets;
    }
}

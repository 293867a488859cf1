package io.millrace.operators.internal;

import java.util.Arrays;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/** Shows what skipping unchanged video saves: the frames that were reused, and the latest frames' share of pixels run. */
final class SkipMetrics {
    private final Counter reused;
    private final double[] shares = new double[1024];
    private long frames;

    SkipMetrics(MetricGroup group) {
        reused = group.counter("numReusedFrames");
        group.gauge("pixelsRunShare", this::meanShare);
    }

    synchronized void record(double runShare) {
        shares[(int) (frames++ % shares.length)] = runShare;
        reused.inc(runShare == 0 ? 1 : 0);
    }

    private synchronized double meanShare() {
        return Arrays.stream(shares).limit(frames).average().orElse(1);
    }
}

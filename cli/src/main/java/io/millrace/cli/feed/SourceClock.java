package io.millrace.cli.feed;

import io.millrace.video.internal.source.VideoSegment;
import java.util.function.LongSupplier;

/**
 * Gives the segments of one key their timestamps: an origin plus their positions. Each is later than every frame before
 * it, across files and connections, whatever the machine's clock does.
 */
final class SourceClock {
    /** A camera's lag within this is the network's doing, and not its clock's. */
    private static final long MAX_LAG_MS = 1000;

    /** A camera's time is corrected by at most this share of the time that passes. */
    private static final double MAX_SLEW = 0.005;

    private final LongSupplier nowMs;
    private long originMs;
    private long lastMs = -1;
    private long lastPositionMs;
    private double slewMs;

    SourceClock(LongSupplier nowMs) {
        this.nowMs = nowMs;
    }

    /** Starts a file or a connection, whose first frame has this time, or else the earliest that is free. */
    void startAt(long wantedMs) {
        originMs = Math.max(wantedMs, lastMs + 1);
        lastPositionMs = 0;
    }

    /** Starts one whose latest frame was captured just now. */
    void startBefore(VideoSegment latest) {
        startAt(nowMs.getAsLong() - latest.lastMs());
    }

    /** Follows a camera whose clock runs fast or slow, in steps too small to disturb a track. */
    void follow(VideoSegment latest) {
        long lagMs = -aheadMs(latest);
        if (Math.abs(lagMs) > MAX_LAG_MS) {
            slewMs += Long.signum(lagMs) * MAX_SLEW * (double) (latest.lastMs() - lastPositionMs);
            originMs += (long) slewMs;
            slewMs %= 1;
        }
    }

    /** How far the segment's last frame lies in the future. */
    long aheadMs(VideoSegment segment) {
        return originMs + segment.lastMs() - nowMs.getAsLong();
    }

    long stamp(VideoSegment segment) {
        originMs = Math.max(originMs, lastMs + 1 - segment.firstMs());
        lastMs = originMs + segment.lastMs();
        lastPositionMs = segment.lastMs();
        return originMs + segment.firstMs();
    }
}

package io.millrace.video.internal.clip;

/** Takes the first frame in each step of {@code 1 / fps} seconds, counted from time 0. */
public final class FrameGrid {
    /**
     * A clip's timestamp is whole milliseconds, so a frame at the very start of a step may seem to be up to this much
     * before it, depending on where its clip was cut.
     */
    private static final long ROUNDING_US = 1000;

    private final double fps;
    private final long startMs;
    private long lastStep = Long.MIN_VALUE;
    private long lastTakenMs = Long.MIN_VALUE;

    /** A grid for frames whose positions count from {@code startMs}. */
    public FrameGrid(double fps, long startMs) {
        this.fps = fps;
        this.startMs = startMs;
    }

    /** Notes a frame of the clip before, which has had its step. */
    void skip(long positionUs) {
        lastStep = Math.max(lastStep, step(positionUs));
    }

    /** Whether the next frame is taken. Those that are have rising timestamps. */
    public boolean takes(long positionUs) {
        if (step(positionUs) <= lastStep || timestampMs(positionUs) <= lastTakenMs) {
            return false;
        }
        lastStep = step(positionUs);
        lastTakenMs = timestampMs(positionUs);
        return true;
    }

    public long timestampMs(long positionUs) {
        return startMs + Math.floorDiv(positionUs + 500, 1000);
    }

    private long step(long positionUs) {
        double wholeMs = (double) startMs + (double) Math.floorDiv(positionUs + ROUNDING_US, 1000);
        return (long) Math.floor(wholeMs * fps / 1000);
    }
}

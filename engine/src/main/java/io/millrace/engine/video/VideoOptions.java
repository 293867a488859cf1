package io.millrace.engine.video;

import io.millrace.engine.Limits;
import java.io.Serializable;
import java.time.Duration;

/**
 * Which frames of a clip are taken, and how large a clip may be. Start from {@link #DEFAULT}; each {@code with} method
 * returns a changed copy. A clip's bytes are limited by {@link Limits#maxRecordBytes}.
 */
public final class VideoOptions implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Timestamps are whole milliseconds, so this rate takes every frame. */
    public static final double MAX_FPS = 1000;

    /** Five frames a second, from clips of at most 5 minutes, 9,000 frames and 16 megapixels. */
    public static final VideoOptions DEFAULT = new VideoOptions(5, 16_000_000, 9_000, Duration.ofMinutes(5), false);

    private final double fps;
    private final long maxPixels;
    private final int maxFrames;
    private final Duration maxDuration;
    private final boolean skipUnchanged;

    private VideoOptions(double fps, long maxPixels, int maxFrames, Duration maxDuration, boolean skipUnchanged) {
        if (!(fps > 0 && fps <= MAX_FPS)) {
            throw new IllegalArgumentException("the frames a second must be above 0 and at most 1000, not " + fps);
        }
        if (maxPixels < 1 || maxFrames < 1 || maxDuration.toMillis() < 1) {
            throw new IllegalArgumentException("every limit must be at least 1");
        }
        this.fps = fps;
        this.maxPixels = maxPixels;
        this.maxFrames = maxFrames;
        this.maxDuration = maxDuration;
        this.skipUnchanged = skipUnchanged;
    }

    /**
     * The most frames to take in a second. Time since 1970 is divided into steps of {@code 1 / fps} seconds, and the
     * first frame of each step is taken, wherever the clips were cut.
     */
    public VideoOptions withFps(double fps) {
        return new VideoOptions(fps, maxPixels, maxFrames, maxDuration, skipUnchanged);
    }

    /** The width times the height of a frame. A decoder holds many frames, so it is below {@link Limits#maxPixels}. */
    public VideoOptions withMaxPixels(long maxPixels) {
        return new VideoOptions(fps, maxPixels, maxFrames, maxDuration, skipUnchanged);
    }

    /** The frames in one clip, whether they are taken or not. */
    public VideoOptions withMaxFrames(int maxFrames) {
        return new VideoOptions(fps, maxPixels, maxFrames, maxDuration, skipUnchanged);
    }

    /** The time from a clip's first frame to its last. */
    public VideoOptions withMaxDuration(Duration maxDuration) {
        return new VideoOptions(fps, maxPixels, maxFrames, maxDuration, skipUnchanged);
    }

    /**
     * Whether a frame that has not changed reuses the answer before it, and a detector is run only where a frame has
     * changed. Each clip starts with a full run, and has another every 2 s. It is off by default, because it can change
     * answers.
     */
    public VideoOptions withSkipUnchanged(boolean skipUnchanged) {
        return new VideoOptions(fps, maxPixels, maxFrames, maxDuration, skipUnchanged);
    }

    public boolean skipsUnchanged() {
        return skipUnchanged;
    }

    public double fps() {
        return fps;
    }

    public long maxPixels() {
        return maxPixels;
    }

    public int maxFrames() {
        return maxFrames;
    }

    public Duration maxDuration() {
        return maxDuration;
    }
}

package io.millrace.video.internal.source;

import io.millrace.video.internal.ffmpeg.Packet;

/** Turns a source's times into positions: whole milliseconds from its first frame, with jumps of its clock taken out. */
final class SourceTimeline {
    /** Only the leading frames of an open GOP are shown before their key frame, and never by this much. */
    private static final long MAX_LEAD_US = 10_000_000;

    private static final long USUAL_DURATION_US = 40_000;

    /** A camera's clock may run this much slower than ours, without the reader being behind. */
    private static final double MAX_DRIFT = 0.01;

    private final long maxGapUs;
    private long originUs;
    private long keyUs;
    private long latestUs = Long.MIN_VALUE;
    private long lastDurationUs;
    private long behindUs;

    /**
     * A timeline that starts at the first frame's time.
     *
     * @param maxGapUs a longer pause between frames is a jump
     */
    SourceTimeline(long originUs, long maxGapUs) {
        this.originUs = originUs;
        this.maxGapUs = maxGapUs;
    }

    /** Notes time that passed at a camera. One that is not read for a while drops frames, and that gap is no jump. */
    void elapse(long us) {
        behindUs += (long) (us * (1 - MAX_DRIFT));
    }

    Packet place(Packet packet) {
        long positionUs = packet.timeUs() - originUs;
        boolean backwards = packet.isKey() ? positionUs <= latestUs : positionUs < keyUs - MAX_LEAD_US;
        if (latestUs != Long.MIN_VALUE && (backwards || positionUs - latestUs - behindUs > maxGapUs)) {
            positionUs = latestUs + lastDurationUs;
            originUs = packet.timeUs() - positionUs;
            keyUs = positionUs;
        }
        if (packet.isKey()) {
            keyUs = positionUs;
        }
        if (positionUs > latestUs) {
            behindUs = latestUs == Long.MIN_VALUE ? 0 : Math.max(0, behindUs - (positionUs - latestUs));
            latestUs = positionUs;
        }
        lastDurationUs = packet.durationUs() >= 1000 ? packet.durationUs() : USUAL_DURATION_US;
        return packet.at(Math.floorDiv(positionUs + 500, 1000) * 1000);
    }
}

package io.millrace.video.internal.source;

/**
 * How large clips are to be.
 *
 * @param targetMs the length to aim for
 * @param maxBytes what a record can hold
 */
public record ClipSize(long targetMs, long maxBytes) {
    /** Key frames may be this many times the target apart, before the video is re-encoded. */
    private static final int MAX_STRETCH = 3;

    /** Generous allowances for Matroska's headers, the codec's among them, and for the framing of each packet. */
    private static final int HEADER_BYTES = 4096;

    private static final int BYTES_PER_PACKET = 48;

    long maxMs() {
        return MAX_STRETCH * targetMs;
    }

    boolean holds(long packetBytes, int packetCount) {
        return HEADER_BYTES + packetBytes + (long) BYTES_PER_PACKET * packetCount <= maxBytes;
    }
}

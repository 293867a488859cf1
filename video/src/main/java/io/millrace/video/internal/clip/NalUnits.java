package io.millrace.video.internal.clip;

import java.nio.ByteBuffer;

/**
 * Finds bytes of H.264 and H.265 that were overwritten with zeros, as a full disk leaves them. Both standards forbid
 * three zeros inside a unit, but FFmpeg takes them for its end, and may show the rest of the frame as it was before.
 */
final class NalUnits {
    /** More than a start code or a length has. */
    private static final int HOLE_BYTES = 8;

    private NalUnits() {}

    /** Whether a packet has zeros that are not padding, which is followed by a start code or ends a unit. */
    static boolean hasHole(byte[] packet) {
        ByteBuffer lengths = ByteBuffer.wrap(packet);
        int at = 0;
        boolean hole = false;
        while (packet.length - at > 4 && lengths.getInt(at) > 1 && lengths.getInt(at) <= packet.length - at - 4) {
            int end = at + 4 + lengths.getInt(at);
            hole |= hasHole(packet, at + 4, end);
            at = end;
        }
        // If the lengths do not add up, the units are parted by start codes.
        return at == packet.length ? hole : hasHole(packet, 0, packet.length);
    }

    private static boolean hasHole(byte[] bytes, int from, int to) {
        int zeros = 0;
        for (int i = from; i < to; i++) {
            if (zeros >= HOLE_BYTES && bytes[i] != 0 && bytes[i] != 1) {
                return true;
            }
            zeros = bytes[i] == 0 ? zeros + 1 : 0;
        }
        return false;
    }
}

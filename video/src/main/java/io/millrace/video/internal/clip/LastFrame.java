package io.millrace.video.internal.clip;

import io.millrace.video.internal.ffmpeg.CodecParameters;
import io.millrace.video.internal.ffmpeg.Decoder;
import io.millrace.video.internal.ffmpeg.Packet;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Tells whether H.265 ends in the middle of a frame, which MPEG-TS does not record and the decoder does not notice. A
 * whole frame looks the same whatever bytes follow it, and one that is cut off does not.
 */
final class LastFrame {
    private static final int EXTRA_BYTES = 64;

    private LastFrame() {}

    /** Decodes the clip twice, so it is asked only where the container gives reason to doubt. */
    static boolean isCutOff(Clip clip, CodecParameters parameters, long maxPixels, TimeLimit timeLimit) {
        return !Arrays.equals(
                pixels(clip, parameters, maxPixels, (byte) 0x55, timeLimit),
                pixels(clip, parameters, maxPixels, (byte) 0xaa, timeLimit));
    }

    private static byte[] pixels(
            Clip clip, CodecParameters parameters, long maxPixels, byte extra, TimeLimit timeLimit) {
        List<Packet> packets = clip.packets();
        Packet last = packets.get(packets.size() - 1);
        byte[] data = Arrays.copyOf(last.data(), last.data().length + EXTRA_BYTES);
        Arrays.fill(data, last.data().length, data.length, extra);
        Packet longer = new Packet(data, last.timeUs(), last.durationUs(), last.flags(), Map.of());
        byte[] pixels = {};
        try (Decoder decoder = new Decoder(parameters, maxPixels, clip.reorderDepth())) {
            for (int i = 0; i <= packets.size(); i++) {
                timeLimit.check();
                decoder.send(i < packets.size() - 1 ? packets.get(i) : i < packets.size() ? longer : null);
                while (decoder.advance()) {
                    pixels = decoder.timeUs() == last.timeUs()
                            ? decoder.picture().toBgr()
                            : pixels;
                }
            }
        }
        return pixels;
    }
}

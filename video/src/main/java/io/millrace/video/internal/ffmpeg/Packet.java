package io.millrace.video.internal.ffmpeg;

import static io.millrace.video.internal.ffmpeg.Ffmpeg.allocated;
import static io.millrace.video.internal.ffmpeg.Ffmpeg.check;
import static org.bytedeco.ffmpeg.global.avcodec.AV_PKT_DATA_NEW_EXTRADATA;
import static org.bytedeco.ffmpeg.global.avcodec.AV_PKT_DATA_PALETTE;
import static org.bytedeco.ffmpeg.global.avcodec.AV_PKT_FLAG_CORRUPT;
import static org.bytedeco.ffmpeg.global.avcodec.AV_PKT_FLAG_DISCARD;
import static org.bytedeco.ffmpeg.global.avcodec.AV_PKT_FLAG_KEY;
import static org.bytedeco.ffmpeg.global.avcodec.av_new_packet;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_new_side_data;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_unref;

import java.util.HashMap;
import java.util.Map;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avcodec.AVPacketSideData;

/**
 * One compressed frame.
 *
 * @param timeUs when it is shown; frames that others refer to come before their time
 * @param durationUs how long it is shown, or 0 where the container does not say
 * @param flags FFmpeg's {@code AV_PKT_FLAG} bits
 * @param sideData what the decoder needs from this packet on, by FFmpeg's type: new codec headers, or a palette
 */
public record Packet(byte[] data, long timeUs, long durationUs, int flags, Map<Integer, byte[]> sideData) {
    /** Whether the container says that decoding can start here. */
    public boolean isKey() {
        return (flags & AV_PKT_FLAG_KEY) != 0;
    }

    /** Whether the container has lost some of its bytes. */
    public boolean isCorrupt() {
        return (flags & AV_PKT_FLAG_CORRUPT) != 0;
    }

    /** Whether it is shown. An MP4 file that was trimmed keeps frames only for others to refer to. */
    public boolean isShown() {
        return (flags & AV_PKT_FLAG_DISCARD) == 0;
    }

    public Packet at(long newTimeUs) {
        return new Packet(data, newTimeUs, durationUs, flags, sideData);
    }

    public Packet lasting(long newDurationUs) {
        return new Packet(data, timeUs, newDurationUs, flags, sideData);
    }

    public Packet withKey(boolean key) {
        return new Packet(data, timeUs, durationUs, key ? flags | AV_PKT_FLAG_KEY : flags & ~AV_PKT_FLAG_KEY, sideData);
    }

    static Packet copyOf(AVPacket packet, long timeUs, long durationUs) {
        Map<Integer, byte[]> sideData = new HashMap<>();
        for (int i = 0; i < packet.side_data_elems(); i++) {
            AVPacketSideData entry = packet.side_data().getPointer(i);
            if (entry.type() == AV_PKT_DATA_NEW_EXTRADATA || entry.type() == AV_PKT_DATA_PALETTE) {
                sideData.put(entry.type(), Ffmpeg.copy(entry.data(), entry.size()));
            }
        }
        return new Packet(
                Ffmpeg.copy(packet.data(), packet.size()), timeUs, durationUs, packet.flags(), Map.copyOf(sideData));
    }

    /** Replaces what a native packet holds. Its times are in microseconds. */
    void copyTo(AVPacket packet) {
        av_packet_unref(packet);
        check(av_new_packet(packet, data.length));
        packet.data().put(data);
        packet.pts(timeUs).duration(durationUs).flags(flags);
        sideData.forEach((type, bytes) ->
                allocated(av_packet_new_side_data(packet, type, bytes.length)).put(bytes));
    }
}

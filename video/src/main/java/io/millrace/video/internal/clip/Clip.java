package io.millrace.video.internal.clip;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.video.VideoOptions;
import io.millrace.video.internal.ffmpeg.CodecParameters;
import io.millrace.video.internal.ffmpeg.Decoder;
import io.millrace.video.internal.ffmpeg.Demuxer;
import io.millrace.video.internal.ffmpeg.Packet;
import io.millrace.video.internal.ffmpeg.Parser;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** A clip's packets, within its limits, and what their times tell before anything is decoded. */
public final class Clip {
    /** FFmpeg's names for the codecs that a clip may hold. */
    public static final Set<String> CODECS = Set.of("h264", "hevc", "vp9", "av1", "mpeg4", "mjpeg");

    /** A tag with the milliseconds since the frame before the clip, which otherwise are estimated from the frame rate. */
    public static final String GAP_TAG = "MILLRACE_GAP_MS";

    private static final int MAX_REORDER_DEPTH = 16;
    private static final int INTERVALS_FOR_RATE = 5;

    private final List<Packet> packets;
    private final long[] shownTimesUs;
    private final long firstUs;
    private final long gapUs;

    private Clip(List<Packet> packets, long statedGapUs) {
        this.packets = packets;
        shownTimesUs = packets.stream()
                .filter(Packet::isShown)
                .mapToLong(Packet::timeUs)
                .sorted()
                .toArray();
        // In an open GOP, frames that follow the key frame but are shown before it need the clip before this one.
        firstUs = Arrays.stream(shownTimesUs)
                .filter(timeUs -> timeUs >= packets.get(0).timeUs())
                .findFirst()
                .orElseThrow(() -> new RecordException(FailureKind.CORRUPT, "the clip holds no frames"));
        gapUs = statedGapUs > 0 ? statedGapUs : firstUs - shownTimesUs[0] + usualIntervalUs();
    }

    /** Reads all packets, or throws a {@link RecordException} at the first sign of damage or of too much. */
    static Clip read(Demuxer demuxer, CodecParameters parameters, VideoOptions options, long maxBytes, long maxPixels) {
        if (!CODECS.contains(parameters.codec())) {
            throw new RecordException(
                    FailureKind.UNSUPPORTED_FORMAT,
                    "the clip's codec is " + parameters.codec() + ", not H.264, H.265, VP9, AV1, MPEG-4 or MJPEG");
        }
        Decoder.checkSize(parameters.width(), parameters.height(), maxPixels);
        List<Packet> packets = new ArrayList<>();
        boolean hasNalUnits = parameters.hasNalUnits();
        long bytes = 0;
        try (Parser parser = new Parser(parameters)) {
            for (Packet packet = demuxer.next(); packet != null; packet = demuxer.next()) {
                Parser.Header header = parser.parse(packet);
                Decoder.checkSize(header.width(), header.height(), maxPixels);
                bytes += packet.data().length;
                require(
                        !hasNalUnits || !NalUnits.hasHole(packet.data()),
                        FailureKind.CORRUPT,
                        "is damaged: part of a frame is missing");
                require(!packets.isEmpty() || packet.isKey(), FailureKind.CORRUPT, "does not start with a key frame");
                require(bytes <= maxBytes, FailureKind.TOO_LARGE, "unpacks to over " + maxBytes + " bytes, the limit");
                require(
                        packets.size() < options.maxFrames(),
                        FailureKind.TOO_LARGE,
                        "has over " + options.maxFrames() + " frames, the limit");
                packets.add(packet);
            }
        }
        Clip clip = new Clip(
                packets,
                demuxer.tag(GAP_TAG)
                        .filter(text -> text.matches("\\d{1,12}"))
                        .map(text -> Long.parseLong(text) * 1000)
                        .orElse(0L));
        long durationMs = (clip.shownTimesUs[clip.shownTimesUs.length - 1] - clip.shownTimesUs[0]) / 1000;
        long maxDurationMs = options.maxDuration().toMillis();
        require(
                durationMs <= maxDurationMs,
                FailureKind.TOO_LARGE,
                "lasts " + durationMs / 1000.0 + " s; the limit is " + maxDurationMs / 1000.0 + " s");
        return clip;
    }

    List<Packet> packets() {
        return packets;
    }

    /** The time of the first frame that can be shown, which the record's timestamp belongs to. */
    long firstUs() {
        return firstUs;
    }

    /** How long before that the last frame of the clip before was; 0 if nothing tells. */
    long gapUs() {
        return gapUs;
    }

    /** The most frames that are decoded before a frame and shown after it. */
    int reorderDepth() {
        int depth = 0;
        for (int i = 0; i < packets.size(); i++) {
            int later = 0;
            for (int before = Math.max(0, i - MAX_REORDER_DEPTH); before < i; before++) {
                later += packets.get(before).timeUs() > packets.get(i).timeUs() ? 1 : 0;
            }
            depth = Math.max(depth, later);
        }
        return depth;
    }

    /** The median of the first few intervals between frames. */
    private long usualIntervalUs() {
        long[] intervalsUs = new long[Math.min(INTERVALS_FOR_RATE, shownTimesUs.length - 1)];
        Arrays.setAll(intervalsUs, i -> shownTimesUs[i + 1] - shownTimesUs[i]);
        Arrays.sort(intervalsUs);
        return intervalsUs.length == 0 ? packets.get(0).durationUs() : intervalsUs[intervalsUs.length / 2];
    }

    private static void require(boolean holds, FailureKind kind, String otherwise) {
        if (!holds) {
            throw new RecordException(kind, "the clip " + otherwise);
        }
    }
}

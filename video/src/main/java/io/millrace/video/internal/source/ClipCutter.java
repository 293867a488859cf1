package io.millrace.video.internal.source;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.video.internal.clip.Clip;
import io.millrace.video.internal.ffmpeg.CodecParameters;
import io.millrace.video.internal.ffmpeg.FfmpegException;
import io.millrace.video.internal.ffmpeg.Packet;
import io.millrace.video.internal.ffmpeg.Parser;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a source into clips at its key frames, without decoding it. A GOP, which is a key frame with the frames up to
 * the next, is re-encoded only if it cannot be a clip as it is.
 */
public final class ClipCutter implements VideoSegments {
    private final VideoSource source;
    private final ClipSize size;
    private final long maxPixels;
    private final Consumer<String> reencoding;
    private final LongConsumer damage;
    private final CodecParameters parameters;
    private final Parser parser;
    private final ClipQueue clips = new ClipQueue();
    private final ClipEncoder encoder;

    /** Whole GOPs that wait for more. */
    private final PacketRun clip = new PacketRun();

    private final PacketRun gop = new PacketRun();

    /** Not null while a GOP is being re-encoded. */
    private @Nullable TolerantDecoder decoder;

    private @Nullable RecordException failure;
    private long lastKeyMs;
    private boolean ended;

    /**
     * Starts cutting.
     *
     * @param reencoding told the reason, each time that a GOP is re-encoded
     * @param damage told the position in milliseconds where damage was found in such a GOP
     */
    public ClipCutter(
            VideoSource source, ClipSize size, long maxPixels, Consumer<String> reencoding, LongConsumer damage) {
        this.source = source;
        this.size = size;
        this.maxPixels = maxPixels;
        this.reencoding = reencoding;
        this.damage = damage;
        parameters = source.parameters();
        parser = new Parser(parameters);
        encoder = new ClipEncoder(size, clips);
    }

    @Override
    public @Nullable VideoSegment next() {
        while (clips.isEmpty() && !ended) {
            Packet packet = null;
            try {
                packet = source.next();
            } catch (RecordException e) {
                failure = e;
            }
            try {
                if (packet == null) {
                    end();
                } else {
                    add(packet);
                }
            } catch (FfmpegException e) {
                throw new RecordException(
                        FailureKind.UNSUPPORTED_FORMAT, "it cannot be cut into clips: " + e.getMessage(), e);
            }
        }
        if (clips.isEmpty() && failure != null) {
            throw failure;
        }
        return clips.poll();
    }

    @Override
    public void close() {
        if (decoder != null) {
            decoder.close();
        }
        encoder.close();
        parser.close();
        parameters.close();
    }

    private void add(Packet packet) {
        boolean copyable = Clip.CODECS.contains(parameters.codec());
        boolean startsGop = false;
        if (packet.isKey() && copyable) {
            Parser.Header header = parser.parse(packet);
            // With intra refresh, H.264 marks frames as key frames that are not whole.
            startsGop = !(header.predicted() && parameters.codec().equals("h264"));
            if (startsGop) {
                startGop(packet, header);
            }
        }
        if (decoder != null) {
            reencode(decoder, packet);
            return;
        }
        boolean first = gop.isEmpty();
        gop.add(packet.withKey(startsGop || first));
        if (!copyable) {
            startReencoding("a clip cannot hold its codec, " + parameters.codec());
        } else if (first && !packet.isShown()) {
            startReencoding("it was trimmed between key frames");
        } else if ((first && !startsGop) || gop.lastMs() - gop.firstMs() >= size.maxMs()) {
            startReencoding("its key frames are over " + size.maxMs() / 1000.0 + " s apart");
        } else if (!size.holds(gop.bytes(), gop.count())) {
            startReencoding("a clip would not fit a record of " + size.maxBytes() + " bytes");
        }
    }

    private void startGop(Packet key, Parser.Header header) {
        endGop();
        boolean changes = !key.sideData().isEmpty()
                || (header.width() > 0
                        && (header.width() != parameters.width() || header.height() != parameters.height()));
        if (!clip.isEmpty() && (changes || isNearTarget(key.timeUs() / 1000))) {
            clips.add(parameters, clip);
        }
        parameters.update(key, header);
    }

    /** Whether to cut before a key frame, because another GOP like the last would end further from the target. */
    private boolean isNearTarget(long keyMs) {
        return keyMs - clip.firstMs() + (keyMs - lastKeyMs) / 2 >= size.targetMs();
    }

    private void endGop() {
        if (decoder != null) {
            try (TolerantDecoder ending = decoder) {
                decoder = null;
                ending.decode(null);
            }
            encoder.endClip();
        } else if (!gop.isEmpty()) {
            lastKeyMs = gop.firstMs();
            if (!clip.isEmpty()
                    && (gop.lastMs() - clip.firstMs() >= size.maxMs()
                            || !size.holds(clip.bytes() + gop.bytes(), clip.count() + gop.count()))) {
                clips.add(parameters, clip);
            }
            gop.take().forEach(clip::add);
        }
    }

    private void startReencoding(String reason) {
        reencoding.accept(reason);
        clips.add(parameters, clip);
        decoder = new TolerantDecoder(
                parameters, maxPixels, frame -> encoder.add(frame.picture(), frame.timeUs()), damage);
        for (Packet packet : gop.take()) {
            reencode(decoder, packet);
        }
    }

    private void reencode(TolerantDecoder into, Packet packet) {
        encoder.allow(packet.data().length);
        into.decode(packet);
    }

    /** Where a stream breaks off, its last packet may be only part of a frame, and would spoil a whole clip. */
    private void end() {
        ended = true;
        List<Packet> last = gop.take();
        int count = last.size();
        if (count > 0 && (source.mayEndInsideAFrame() || last.get(count - 1).isCorrupt())) {
            count--;
            if (failure == null && !source.isLive()) {
                failure = new RecordException(FailureKind.CORRUPT, "it is cut off");
            }
        }
        while (count > 0 && !last.get(count - 1).isShown()) {
            count--;
        }
        last.subList(0, count).forEach(gop::add);
        endGop();
        clips.add(parameters, clip);
    }
}

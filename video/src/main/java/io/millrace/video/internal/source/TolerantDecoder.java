package io.millrace.video.internal.source;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.video.internal.ffmpeg.CodecParameters;
import io.millrace.video.internal.ffmpeg.Decoder;
import io.millrace.video.internal.ffmpeg.FfmpegException;
import io.millrace.video.internal.ffmpeg.Packet;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Decodes a long video, where damage costs only the frames from it to the next key frame. */
final class TolerantDecoder implements AutoCloseable {
    private final Decoder decoder;
    private final Consumer<Decoder> frames;
    private final LongConsumer damage;
    private long lastUs;
    private long damagedAtUs = Long.MAX_VALUE;

    /**
     * Opens the codec.
     *
     * @param frames called while each good frame is the decoder's current one
     * @param damage told the position in milliseconds where each damaged stretch starts
     */
    TolerantDecoder(CodecParameters parameters, long maxPixels, Consumer<Decoder> frames, LongConsumer damage) {
        try {
            this.decoder = new Decoder(parameters, maxPixels, 0);
        } catch (FfmpegException e) {
            throw new RecordException(FailureKind.UNSUPPORTED_FORMAT, String.valueOf(e.getMessage()), e);
        }
        this.frames = frames;
        this.damage = damage;
    }

    /** Takes a packet, or null at the end. */
    void decode(@Nullable Packet packet) {
        if (packet != null) {
            lastUs = packet.timeUs();
        }
        try {
            decoder.send(packet);
        } catch (FfmpegException e) {
            noteDamage(lastUs);
        }
        while (advance()) {
            if (decoder.isDamaged()) {
                noteDamage(decoder.timeUs());
            } else if (decoder.isKey() && decoder.timeUs() > damagedAtUs) {
                damagedAtUs = Long.MAX_VALUE;
            }
            if (decoder.timeUs() >= 0 && decoder.timeUs() < damagedAtUs) {
                frames.accept(decoder);
            }
        }
    }

    @Override
    public void close() {
        decoder.close();
    }

    private boolean advance() {
        try {
            return decoder.advance();
        } catch (FfmpegException e) {
            noteDamage(lastUs);
            return false;
        }
    }

    /** Frames from before the first key frame cannot be decoded, and are no damage. */
    private void noteDamage(long positionUs) {
        if (positionUs >= 0 && positionUs < damagedAtUs) {
            if (damagedAtUs == Long.MAX_VALUE) {
                damage.accept(positionUs / 1000);
            }
            damagedAtUs = positionUs;
        }
    }
}

package io.millrace.video.internal.source;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;
import io.millrace.video.internal.ffmpeg.CodecParameters;
import io.millrace.video.internal.ffmpeg.Encoder;
import io.millrace.video.internal.ffmpeg.Packet;
import org.jspecify.annotations.Nullable;

/**
 * Encodes pictures as H.264 clips. Each clip has one quantiser, chosen so that the clips take about the bytes that the
 * source did, as far as that leaves pictures that a model can use.
 */
final class ClipEncoder implements AutoCloseable {
    private static final int FINEST = 20;
    private static final int FIRST = 28;
    private static final int COARSEST = 34;

    /** For clips that would not fit a record otherwise. */
    private static final int COARSEST_TO_FIT = 51;

    /** This many steps of the quantiser halve the bytes. */
    private static final int HALVING = 6;

    private static final int NO_MORE_KEY_FRAMES = 1 << 20;

    private final ClipSize size;
    private final ClipQueue clips;
    private final PacketRun run = new PacketRun();
    private @Nullable Encoder encoder;
    private @Nullable Box bounds;
    private int quantiser = FIRST;
    private long sourceBytes;
    private long unspentBytes;

    ClipEncoder(ClipSize size, ClipQueue clips) {
        this.size = size;
        this.clips = clips;
    }

    /** Notes the bytes that the source spent on the pictures that come next. */
    void allow(long bytes) {
        sourceBytes += bytes;
    }

    void add(Picture picture, long timeUs) {
        long timeMs = timeUs / 1000;
        if (timeMs <= Math.max(clips.lastMs(), run.lastMs())) {
            return;
        }
        if (encoder != null
                && (timeMs - run.firstMs() >= size.targetMs()
                        || !picture.bounds().equals(bounds))) {
            followSource();
            endClip();
        }
        while (true) {
            if (encoder == null) {
                encoder = Encoder.h264(picture.width(), picture.height(), quantiser, NO_MORE_KEY_FRAMES);
                bounds = picture.bounds();
            }
            Packet packet = encoder.encode(picture, timeUs);
            if (size.holds(run.bytes() + packet.data().length, run.count() + 1)) {
                run.add(packet);
                return;
            } else if (run.isEmpty() && quantiser == COARSEST_TO_FIT) {
                throw new RecordException(
                        FailureKind.TOO_LARGE,
                        "not even one of its frames fits a record of " + size.maxBytes() + " bytes");
            }
            quantiser = Math.min(COARSEST_TO_FIT, quantiser + HALVING / 2);
            endClip();
        }
    }

    /** Ends the clip that is under way, if any. */
    void endClip() {
        if (encoder != null) {
            unspentBytes += sourceBytes - run.bytes();
            sourceBytes = 0;
            try (CodecParameters parameters = encoder.parameters()) {
                clips.add(parameters, run);
            } finally {
                close();
            }
        }
    }

    @Override
    public void close() {
        if (encoder != null) {
            encoder.close();
            encoder = null;
        }
    }

    /** Aims the next clip at the source's rate, and at a part of what earlier ones have saved or overspent. */
    private void followSource() {
        long balanceBytes = unspentBytes + sourceBytes - run.bytes();
        long forRate = Math.min(COARSEST, quantiserFor(sourceBytes + balanceBytes / 4));
        long forFit = quantiserFor(size.maxBytes() * 3 / 4);
        // A still moment says little of the next clip, so the quantiser falls slowly.
        long wanted = Math.max(Math.max(forRate, forFit), Math.max(FINEST, quantiser - 2));
        quantiser = (int) Math.min(wanted, COARSEST_TO_FIT);
    }

    /** The quantiser at which the clip under way would have taken about this many bytes. */
    private long quantiserFor(long bytes) {
        return quantiser + Math.round(HALVING * Math.log((double) run.bytes() / Math.max(1, bytes)) / Math.log(2));
    }
}

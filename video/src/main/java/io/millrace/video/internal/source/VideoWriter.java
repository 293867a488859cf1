package io.millrace.video.internal.source;

import io.millrace.engine.image.Picture;
import io.millrace.video.internal.ffmpeg.CodecParameters;
import io.millrace.video.internal.ffmpeg.Encoder;
import io.millrace.video.internal.ffmpeg.FfmpegException;
import io.millrace.video.internal.ffmpeg.Muxer;
import io.millrace.video.internal.ffmpeg.Packet;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Writes pictures as an H.264 MP4 file, at the size of the first. Without pictures, no file is made. */
public final class VideoWriter implements AutoCloseable {
    private static final int QUANTISER = 22;
    private static final long LONE_FRAME_US = 200_000;

    private final Path file;
    private final int keyFrameInterval;
    private @Nullable Encoder encoder;
    private @Nullable Muxer muxer;

    /** Held back until the next picture says how long it lasts. */
    private @Nullable Packet last;

    private long lastDurationUs = LONE_FRAME_US;

    /** A writer that makes a key frame every so many pictures. */
    public VideoWriter(Path file, int keyFrameInterval) {
        this.file = file;
        this.keyFrameInterval = keyFrameInterval;
    }

    /** Adds a picture, at a later position than the one before. */
    public void write(Picture picture, long positionMs) throws IOException {
        try {
            if (encoder == null) {
                encoder = Encoder.h264(picture.width(), picture.height(), QUANTISER, keyFrameInterval);
                try (CodecParameters parameters = encoder.parameters()) {
                    muxer = Muxer.mp4(parameters, file);
                }
            }
            if (last != null) {
                lastDurationUs = positionMs * 1000 - last.timeUs();
            }
            writeLast();
            last = encoder.encode(picture, positionMs * 1000);
        } catch (FfmpegException e) {
            throw failure(e);
        }
    }

    /** Completes the file. */
    @Override
    public void close() throws IOException {
        try (Encoder ignored = encoder;
                Muxer open = muxer) {
            if (open != null) {
                writeLast();
                open.finish();
            }
        } catch (FfmpegException e) {
            throw failure(e);
        } finally {
            encoder = null;
            muxer = null;
        }
    }

    private void writeLast() {
        if (muxer != null && last != null) {
            muxer.write(last.lasting(lastDurationUs));
            last = null;
        }
    }

    private IOException failure(FfmpegException cause) {
        return new IOException(file + " cannot be written: " + cause.getMessage(), cause);
    }
}

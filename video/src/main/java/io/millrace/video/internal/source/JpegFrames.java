package io.millrace.video.internal.source;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;
import io.millrace.engine.video.Frame;
import io.millrace.engine.video.Frames;
import io.millrace.video.internal.ffmpeg.Encoder;
import org.jspecify.annotations.Nullable;

/** Each frame as a JPEG file. It owns the frames. */
public final class JpegFrames implements VideoSegments {
    private final Frames frames;
    private @Nullable Encoder encoder;
    private @Nullable Box size;

    public JpegFrames(Frames frames) {
        this.frames = frames;
    }

    @Override
    public @Nullable VideoSegment next() {
        Frame frame = frames.next();
        if (frame == null) {
            return null;
        }
        Picture picture = frame.picture();
        if (encoder == null || !picture.bounds().equals(size)) {
            closeEncoder();
            encoder = Encoder.jpeg(picture.width(), picture.height());
            size = picture.bounds();
        }
        return new VideoSegment(encoder.encode(picture, 0).data(), frame.timestampMs(), frame.timestampMs());
    }

    @Override
    public void close() {
        closeEncoder();
        frames.close();
    }

    private void closeEncoder() {
        if (encoder != null) {
            encoder.close();
            encoder = null;
        }
    }
}

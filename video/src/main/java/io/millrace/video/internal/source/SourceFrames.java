package io.millrace.video.internal.source;

import io.millrace.engine.RecordException;
import io.millrace.engine.video.Frame;
import io.millrace.engine.video.Frames;
import io.millrace.video.internal.clip.FrameGrid;
import io.millrace.video.internal.ffmpeg.CodecParameters;
import io.millrace.video.internal.ffmpeg.Packet;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A source's frames, whose timestamps count from its first. Where it cannot be read on, the frames up to there come
 * before the {@link RecordException}. The source stays the caller's to close.
 */
public final class SourceFrames implements Frames {
    private final VideoSource source;
    private final TolerantDecoder decoder;
    private final Queue<Frame> ready = new ArrayDeque<>();
    private @Nullable RecordException failure;
    private boolean ended;

    /**
     * Starts decoding.
     *
     * @param fps the most frames to take in a second
     * @param damage told the position in milliseconds of each damaged frame, from which all are left out until a key frame
     */
    public SourceFrames(VideoSource source, double fps, long maxPixels, LongConsumer damage) {
        this.source = source;
        FrameGrid grid = new FrameGrid(fps, 0);
        try (CodecParameters parameters = source.parameters()) {
            decoder = new TolerantDecoder(
                    parameters,
                    maxPixels,
                    frame -> {
                        if (grid.takes(frame.timeUs())) {
                            ready.add(new Frame(grid.timestampMs(frame.timeUs()), frame.picture()));
                        }
                    },
                    damage);
        }
    }

    @Override
    public @Nullable Frame next() {
        while (ready.isEmpty() && !ended) {
            Packet packet = null;
            try {
                packet = source.next();
            } catch (RecordException e) {
                failure = e;
            }
            ended = packet == null;
            decoder.decode(packet);
        }
        if (ready.isEmpty() && failure != null) {
            throw failure;
        }
        return ready.poll();
    }

    @Override
    public void close() {
        decoder.close();
    }
}

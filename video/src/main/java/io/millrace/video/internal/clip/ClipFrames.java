package io.millrace.video.internal.clip;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.video.Frame;
import io.millrace.engine.video.Frames;
import io.millrace.video.internal.ffmpeg.Decoder;
import io.millrace.video.internal.ffmpeg.FfmpegException;
import io.millrace.video.internal.ffmpeg.Packet;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Decodes all of a clip, and lets no frame through that the decoder had to fill in. */
final class ClipFrames implements Frames {
    private final Iterator<Packet> packets;
    private final long firstUs;
    private final Decoder decoder;
    private final FrameGrid grid;
    private final TimeLimit timeLimit;
    private long lastPositionUs = -1;
    private boolean drained;
    private boolean closed;

    ClipFrames(Clip clip, Decoder decoder, FrameGrid grid, TimeLimit timeLimit) {
        this.packets = clip.packets().iterator();
        this.firstUs = clip.firstUs();
        this.decoder = decoder;
        this.grid = grid;
        this.timeLimit = timeLimit;
        if (clip.gapUs() > 0) {
            grid.skip(-clip.gapUs());
        }
    }

    @Override
    public @Nullable Frame next() {
        if (closed) {
            throw new IllegalStateException("the frames are closed");
        }
        try {
            while (advance()) {
                long positionUs = decoder.timeUs() - firstUs;
                if (positionUs < 0 && lastPositionUs < 0) {
                    continue;
                }
                require(!decoder.isDamaged(), "is damaged in the frame at " + positionUs / 1000 + " ms");
                require(lastPositionUs >= 0 || positionUs == 0, "does not start with a key frame");
                require(positionUs >= Math.max(0, lastPositionUs), "is damaged: its time runs backwards");
                lastPositionUs = positionUs;
                if (grid.takes(positionUs)) {
                    return new Frame(grid.timestampMs(positionUs), decoder.picture());
                }
            }
            require(lastPositionUs >= 0, "does not start with a key frame");
            return null;
        } catch (FfmpegException e) {
            throw new RecordException(FailureKind.CORRUPT, "the clip is damaged: " + e.getMessage(), e);
        }
    }

    @Override
    public void close() {
        closed = true;
        decoder.close();
    }

    private boolean advance() {
        while (!decoder.advance()) {
            if (drained) {
                return false;
            }
            timeLimit.check();
            drained = !packets.hasNext();
            decoder.send(drained ? null : packets.next());
        }
        return true;
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new RecordException(FailureKind.CORRUPT, "the clip " + otherwise);
        }
    }
}

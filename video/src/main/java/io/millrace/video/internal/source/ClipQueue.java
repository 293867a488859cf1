package io.millrace.video.internal.source;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.video.internal.clip.Clip;
import io.millrace.video.internal.ffmpeg.CodecParameters;
import io.millrace.video.internal.ffmpeg.FfmpegException;
import io.millrace.video.internal.ffmpeg.Muxer;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Packs runs of packets into clips. Each says how long ago the one before ended, which the job cannot know. */
final class ClipQueue {
    /** Longer than any step of a frame rate, so that a source's first frame is always taken. */
    private static final long FIRST_GAP_MS = 1_000_000_000;

    private final Queue<VideoSegment> clips = new ArrayDeque<>();
    private long lastMs = -FIRST_GAP_MS;

    /** Makes a clip of the run, if it holds anything, and empties it. */
    void add(CodecParameters parameters, PacketRun run) {
        if (run.isEmpty()) {
            return;
        }
        long firstMs = run.firstMs();
        Map<String, String> tags = Map.of(Clip.GAP_TAG, Long.toString(firstMs - lastMs));
        lastMs = run.lastMs();
        try {
            clips.add(new VideoSegment(Muxer.matroska(parameters, run.take(), tags), firstMs, lastMs));
        } catch (FfmpegException e) {
            throw new RecordException(FailureKind.CORRUPT, "its video cannot be cut into clips: " + e.getMessage(), e);
        }
    }

    /** The position of the last frame that is in a clip. */
    long lastMs() {
        return lastMs;
    }

    boolean isEmpty() {
        return clips.isEmpty();
    }

    @Nullable
    VideoSegment poll() {
        return clips.poll();
    }
}

package io.millrace.engine.internal.task;

import io.millrace.engine.image.Picture;
import io.millrace.engine.task.TaskContext;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The context of a task that runs on one frame after another, and may skip what has not changed between them. */
public final class VideoContext extends ForwardingContext {
    private boolean claimed;
    private @Nullable FrameChange change;

    public VideoContext(TaskContext outer) {
        super(outer);
    }

    /** The context, if it is of this kind and no other detector has asked: only one may answer for the changes. */
    public static Optional<VideoContext> claim(TaskContext context) {
        if (context instanceof VideoContext video && !video.claimed) {
            video.claimed = true;
            return Optional.of(video);
        }
        return Optional.empty();
    }

    /** Sets the frame under way, or null between frames. */
    public void set(@Nullable FrameChange current) {
        change = current;
    }

    /** What has changed in a picture, if it is the frame under way. */
    public Optional<FrameChange> changeIn(Picture picture) {
        return Optional.ofNullable(change).filter(current -> current.isOf(picture));
    }
}

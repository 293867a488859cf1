package io.millrace.engine.internal.task;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.image.Picture;
import io.millrace.engine.task.TaskContext;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The context of a task that runs on one frame after another, and may skip what has not changed between them. */
public final class VideoContext implements TaskContext {
    private final TaskContext outer;
    private boolean claimed;
    private @Nullable FrameChange change;

    public VideoContext(TaskContext outer) {
        this.outer = outer;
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

    @Override
    public Model model() {
        return outer.model();
    }

    @Override
    public Model model(String location) {
        return outer.model(location);
    }

    @Override
    public Limits limits() {
        return outer.limits();
    }

    @Override
    public EngineOptions options() {
        return outer.options();
    }

    @Override
    public Engine load(Model model, EngineOptions options) {
        return outer.load(model, options);
    }
}

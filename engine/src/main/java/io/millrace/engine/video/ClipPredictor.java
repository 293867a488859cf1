package io.millrace.engine.video;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Internal;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.task.Leases;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.TaskContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link PictureTask} on the frames of clips. It serves one thread at a time.
 *
 * <pre>{@code
 * DetectTask task = DetectTask.builder().build();
 * try (ClipPredictor<Detections> detector = ClipPredictor.open(task, Model.read("yolov8n.onnx"), VideoOptions.DEFAULT)) {
 *     for (FrameOutcome<Detections> frame : detector.predict(clip, startMs)) {
 *         System.out.println(frame.timestampMs() + " " + frame.answer());
 *     }
 * }
 * }</pre>
 */
public final class ClipPredictor<R> implements AutoCloseable {
    private final ClipDecoder decoder = ClipDecoder.load();
    private final FramePredictor<R> predictor;
    private final VideoOptions video;
    private final Duration timeout;
    private final Limits limits;

    private ClipPredictor(
            Supplier<FramePredictor<R>> predictor, VideoOptions video, EngineOptions options, Limits limits) {
        this.predictor = predictor.get();
        this.video = video;
        this.timeout = options.timeout();
        this.limits = limits;
    }

    /** Loads the task's models, or throws a {@link ModelException}. */
    public static <R> ClipPredictor<R> open(PictureTask<R> task, Model model, VideoOptions video) {
        return open(task, model, video, EngineOptions.DEFAULT, Limits.DEFAULT);
    }

    /** The same, where the options' timeout is for a whole clip, and their batch size counts its frames. */
    public static <R> ClipPredictor<R> open(
            PictureTask<R> task, Model model, VideoOptions video, EngineOptions options, Limits limits) {
        return new ClipPredictor<>(
                () -> FramePredictor.open(task, model, video, options, limits), video, options, limits);
    }

    /**
     * Opens a task in a context of the leases, which the predictor then owns.
     *
     * @hidden
     */
    @Internal
    public static <R> ClipPredictor<R> open(
            PictureTask<R> task, VideoOptions video, TaskContext context, Leases leases) {
        return new ClipPredictor<>(
                () -> new FramePredictor<>(task, video, context, leases), video, context.options(), context.limits());
    }

    /** The id of the main model. */
    public String modelId() {
        return predictor.pictures().modelId();
    }

    /**
     * The answers for the frames that are taken, in order of time. A clip shorter than one step of the rate may have
     * none.
     *
     * @param startMs the capture time of the clip's first frame
     * @throws RecordException if the clip or any of its frames cannot be used
     * @throws ModelException if the model or the machine has stopped working
     */
    public List<FrameOutcome<R>> predict(byte @Nullable [] clip, long startMs) {
        List<FrameOutcome<R>> answers = new ArrayList<>();
        try (Frames frames = decoder.open(limits.check(clip), startMs, video, limits, timeout)) {
            predictor.predict(frames, (frame, answer) -> answers.add(answer));
        }
        return answers;
    }

    @Override
    public void close() {
        predictor.close();
    }
}

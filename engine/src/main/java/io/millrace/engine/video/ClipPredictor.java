package io.millrace.engine.video;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Picture;
import io.millrace.engine.task.Outcome;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.Predictor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link PictureTask} on the frames of clips. It serves one thread at a time.
 *
 * <pre>{@code
 * try (Predictor<Detections> detector = Predictor.open(DetectTask.builder().build(), Model.read("yolov8n.onnx"))) {
 *     for (FrameOutcome<Detections> frame : ClipPredictor.of(detector, VideoOptions.DEFAULT).predict(clip, startMs)) {
 *         System.out.println(frame.timestampMs() + " " + frame.answer());
 *     }
 * }
 * }</pre>
 */
public final class ClipPredictor<R> {
    private record Decoded(Frame frame, long decodeNanos) {}

    private final ClipDecoder decoder = ClipDecoder.load();
    private final Predictor<R> predictor;
    private final VideoOptions video;
    private final EngineOptions options;
    private final Limits limits;

    private ClipPredictor(Predictor<R> predictor, VideoOptions video, EngineOptions options, Limits limits) {
        this.predictor = predictor;
        this.video = video;
        this.options = options;
        this.limits = limits;
    }

    /** Uses a picture task's predictor, which stays the caller's to close. */
    public static <R> ClipPredictor<R> of(Predictor<R> predictor, VideoOptions video) {
        return of(predictor, video, EngineOptions.DEFAULT, Limits.DEFAULT);
    }

    /** The same, where the options' timeout is for a whole clip, and their batch size counts its frames. */
    public static <R> ClipPredictor<R> of(
            Predictor<R> predictor, VideoOptions video, EngineOptions options, Limits limits) {
        return new ClipPredictor<>(predictor, video, options, limits);
    }

    /** The id of the main model. */
    public String modelId() {
        return predictor.modelId();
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
        try (Frames frames = decoder.open(limits.check(clip), startMs, video, limits, options.timeout())) {
            for (List<Decoded> batch = nextBatch(frames); !batch.isEmpty(); batch = nextBatch(frames)) {
                List<Outcome<R>> outcomes = predictor.predictPictures(
                        batch.stream().map(decoded -> decoded.frame().picture()).toList());
                for (int i = 0; i < batch.size(); i++) {
                    answers.add(answer(batch.get(i), outcomes.get(i)));
                }
            }
        }
        return answers;
    }

    private List<Decoded> nextBatch(Frames frames) {
        List<Decoded> batch = new ArrayList<>();
        while (batch.size() < options.batchSize()) {
            long startNanos = System.nanoTime();
            Frame frame = frames.next();
            if (frame == null) {
                break;
            }
            batch.add(new Decoded(frame, System.nanoTime() - startNanos));
        }
        return batch;
    }

    private static <R> FrameOutcome<R> answer(Decoded decoded, Outcome<R> outcome) {
        Picture picture = decoded.frame().picture();
        return new FrameOutcome<>(
                decoded.frame().timestampMs(),
                picture.width(),
                picture.height(),
                new Outcome<>(
                        outcome.answerOrThrow(),
                        null,
                        outcome.prepareNanos() + decoded.decodeNanos(),
                        outcome.inferenceNanos(),
                        outcome.totalNanos() + decoded.decodeNanos()));
    }
}

package io.millrace.engine.video;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Internal;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Thumbnail;
import io.millrace.engine.internal.task.FrameChange;
import io.millrace.engine.internal.task.Leases;
import io.millrace.engine.internal.task.VideoContext;
import io.millrace.engine.task.Outcome;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.TaskContext;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a picture task on a video's frames, and skips what has not changed if the options ask for that. It keeps nothing
 * from one video for the next.
 *
 * @hidden
 */
@Internal
public final class FramePredictor<R> implements AutoCloseable {
    /** No part of an answer gets this old. */
    private static final long FULL_RUN_INTERVAL_MS = 2000;

    /** Takes each frame with its answer. */
    public interface Answers<R, E extends Exception> {
        void accept(Frame frame, FrameOutcome<R> outcome) throws E;
    }

    private record Decoded(Frame frame, long decodeNanos) {}

    /** An answer that may be reused, with the picture that each part of it came from. */
    private record Standing<R>(R answer, Thumbnail thumbnail, long fullRunMs) {}

    private final Predictor<R> predictor;
    private final int batchSize;
    /** Null if nothing is skipped. */
    private final @Nullable VideoContext skipping;

    private long runs;

    /** Opens a task in a context of the leases, which the predictor then owns. */
    public FramePredictor(PictureTask<R> task, VideoOptions video, TaskContext context, Leases leases) {
        skipping = video.skipsUnchanged() ? new VideoContext(context) : null;
        predictor = Predictor.open(task, skipping == null ? context : skipping, leases);
        batchSize = context.options().batchSize();
    }

    public static <R> FramePredictor<R> open(
            PictureTask<R> task, Model model, VideoOptions video, EngineOptions options, Limits limits) {
        Leases leases = new Leases(Leases.EngineProvider.UNSHARED);
        TaskContext context = leases.context(model, location -> Model.read(location, limits), options, limits);
        return new FramePredictor<>(task, video, context, leases);
    }

    /** The same task, for single pictures. */
    public Predictor<R> pictures() {
        return predictor;
    }

    /**
     * Hands over each frame with its answer, in order. If the video breaks off, the frames before that come first.
     *
     * @throws RecordException if the video or one of its frames cannot be used
     */
    public <E extends Exception> void predict(Frames frames, Answers<R, E> answers) throws E {
        if (skipping == null) {
            predictEach(frames, answers);
        } else {
            predictChanges(frames, skipping, answers);
        }
    }

    @Override
    public void close() {
        predictor.close();
    }

    private <E extends Exception> void predictEach(Frames frames, Answers<R, E> answers) throws E {
        for (boolean more = true; more; ) {
            List<Decoded> batch = new ArrayList<>();
            try {
                more = fill(batch, frames);
            } finally {
                List<Outcome<R>> outcomes = predictor.predictPictures(
                        batch.stream().map(decoded -> decoded.frame.picture()).toList());
                for (int i = 0; i < batch.size(); i++) {
                    Decoded decoded = batch.get(i);
                    answers.accept(decoded.frame, outcome(decoded.frame, decoded.decodeNanos, outcomes.get(i), 1));
                }
            }
        }
    }

    /** Returns whether the batch is full. */
    private boolean fill(List<Decoded> batch, Frames frames) {
        while (batch.size() < batchSize) {
            Decoded decoded = next(frames);
            if (decoded == null) {
                return false;
            }
            batch.add(decoded);
        }
        return true;
    }

    private <E extends Exception> void predictChanges(Frames frames, VideoContext context, Answers<R, E> answers)
            throws E {
        Standing<R> standing = null;
        for (Decoded decoded = next(frames); decoded != null; decoded = next(frames)) {
            Frame frame = decoded.frame;
            long startNanos = System.nanoTime();
            Thumbnail thumbnail = new Thumbnail(frame.picture());
            if (standing != null
                    && (frame.timestampMs() - standing.fullRunMs >= FULL_RUN_INTERVAL_MS
                            || !standing.thumbnail.hasSizeOf(thumbnail))) {
                standing = null;
            }
            List<Box> changed = standing == null ? List.of() : standing.thumbnail.changesIn(thumbnail);
            long prepareNanos = decoded.decodeNanos + System.nanoTime() - startNanos;
            if (standing != null && changed.isEmpty()) {
                answers.accept(frame, outcome(frame, prepareNanos, new Outcome<>(standing.answer, null, 0, 0, 0), 0));
                continue;
            }
            FrameChange change = new FrameChange(frame.picture(), ++runs, changed);
            FrameOutcome<R> outcome = outcome(frame, prepareNanos, run(frame, change, context), change.runShare());
            if (change.searched().isEmpty()) {
                standing = new Standing<>(outcome.answer(), thumbnail, frame.timestampMs());
            } else {
                Thumbnail patched = requireNonNull(standing).thumbnail;
                change.searched().forEach(region -> patched.update(thumbnail, region));
                standing = new Standing<>(outcome.answer(), patched, standing.fullRunMs);
            }
            answers.accept(frame, outcome);
        }
    }

    private Outcome<R> run(Frame frame, FrameChange change, VideoContext context) {
        context.set(change);
        try {
            return predictor.predictPictures(List.of(frame.picture())).get(0);
        } finally {
            context.set(null);
        }
    }

    private static @Nullable Decoded next(Frames frames) {
        long startNanos = System.nanoTime();
        Frame frame = frames.next();
        return frame == null ? null : new Decoded(frame, System.nanoTime() - startNanos);
    }

    private static <R> FrameOutcome<R> outcome(Frame frame, long prepareNanos, Outcome<R> outcome, double runShare) {
        return new FrameOutcome<>(
                frame.timestampMs(),
                frame.picture().width(),
                frame.picture().height(),
                runShare,
                new Outcome<>(
                        outcome.answerOrThrow(),
                        null,
                        outcome.prepareNanos() + prepareNanos,
                        outcome.inferenceNanos(),
                        outcome.totalNanos() + prepareNanos));
    }
}

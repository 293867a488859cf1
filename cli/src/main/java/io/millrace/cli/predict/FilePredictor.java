package io.millrace.cli.predict;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.cli.args.InputFiles;
import io.millrace.cli.console.ErrorMessages;
import io.millrace.cli.console.Terminal;
import io.millrace.cli.draw.DrawingFolder;
import io.millrace.cli.draw.VideoDrawing;
import io.millrace.cli.tail.Results;
import io.millrace.cli.track.TrackRun;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.support.Progress;
import io.millrace.engine.track.TrackEvent;
import io.millrace.engine.video.FramePredictor;
import io.millrace.engine.video.Frames;
import io.millrace.tasks.internal.ResultJson;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.VideoKeys;
import io.millrace.tasks.internal.track.JsonAnswer;
import io.millrace.tasks.internal.track.TrackJson;
import io.millrace.video.internal.source.SourceFrames;
import io.millrace.video.internal.source.VideoSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/**
 * Prints a line for a picture, and one for each frame that is taken from a video.
 *
 * @param tracks null if nothing is tracked
 * @param drawings null if nothing is drawn
 */
record FilePredictor(
        FramePredictor<JsonAnswer> predictor,
        TaskSetup setup,
        @Nullable TrackRun tracks,
        @Nullable DrawingFolder drawings) {
    /**
     * Returns whether the whole file could be used. If not, its last line says why.
     *
     * @param showProgress whether a video gets a progress bar
     */
    boolean predict(Path file, boolean showProgress) throws IOException {
        try {
            if (Files.isReadable(file) && InputFiles.isVideo(file)) {
                predictVideo(file, showProgress);
            } else {
                predictPicture(file);
            }
            return true;
        } catch (RecordException e) {
            Terminal.result(Results.error(source(file), e.kind().label(), String.valueOf(e.getMessage()))
                    .toString());
            return false;
        }
    }

    private void predictPicture(Path file) throws IOException {
        byte[] picture = read(file);
        JsonAnswer answer = predictor.pictures().predict(picture);
        ObjectNode result = answer.result(source(file), predictor.pictures().modelId());
        track(file, 0, result, answer);
        Terminal.result(result.toString());
        if (drawings != null) {
            drawings.add(file.getFileName().toString(), picture, result);
        }
    }

    private void predictVideo(Path file, boolean showProgress) throws IOException {
        LongSummaryStatistics damageMs = new LongSummaryStatistics();
        String name = file.getFileName().toString();
        try (VideoSource video = VideoSource.open(file);
                Frames frames = new SourceFrames(
                        video,
                        setup.settings().get(VideoKeys.FPS),
                        setup.model().limits().maxPixels(),
                        damageMs);
                VideoDrawing drawing = drawings == null ? null : drawings.video(name, file.toString());
                Progress progress = showProgress && Terminal.INTERACTIVE
                        ? Terminal.progress(
                                "Seconds of " + name, video.durationMs().orElse(-1000) / 1000)
                        : done -> {}) {
            boolean skips = setup.settings().get(VideoKeys.SKIP_UNCHANGED);
            predictor.predict(frames, (frame, outcome) -> {
                JsonAnswer answer = outcome.answer();
                ObjectNode result =
                        answer.result(source(file), predictor.pictures().modelId());
                ResultJson.putFrame(result, frame.timestampMs(), skips ? outcome.runShare() : null);
                List<TrackEvent> events = track(file, frame.timestampMs(), result, answer);
                Terminal.result(result.toString());
                if (drawing != null) {
                    drawing.add(
                            frame, result, events.stream().map(TrackJson::event).toList());
                }
                progress.update((frame.timestampMs() + 999) / 1000);
            });
        } finally {
            if (tracks != null) {
                tracks.finish(file.toString());
            }
        }
        if (damageMs.getCount() > 0) {
            throw new RecordException(
                    FailureKind.CORRUPT,
                    "it is damaged at " + damageMs.getMin() / 1000.0 + " s"
                            + (damageMs.getCount() > 1 ? " and in " + (damageMs.getCount() - 1) + " more places" : "")
                            + "; the frames from there to the next key frame were left out");
        }
    }

    private List<TrackEvent> track(Path file, long timestampMs, ObjectNode result, JsonAnswer answer)
            throws IOException {
        return tracks == null ? List.of() : tracks.track(file.toString(), timestampMs, result, answer.minScore());
    }

    private byte[] read(Path file) {
        try {
            return InputFiles.read(file, setup.model().limits().maxRecordBytes());
        } catch (IOException e) {
            throw new RecordException(FailureKind.EMPTY, ErrorMessages.describe(e), e);
        }
    }

    private static ObjectNode source(Path file) {
        return ResultJson.object().put("file", file.toString());
    }
}

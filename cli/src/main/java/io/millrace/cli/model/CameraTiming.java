package io.millrace.cli.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.cli.console.CommandFailure;
import io.millrace.engine.track.CameraState;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.track.Tracker;
import io.millrace.engine.video.Frame;
import io.millrace.engine.video.FrameOutcome;
import io.millrace.engine.video.FramePredictor;
import io.millrace.engine.video.Frames;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.ResultJson;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.VideoKeys;
import io.millrace.tasks.internal.track.JsonAnswer;
import io.millrace.tasks.internal.track.JsonTask;
import io.millrace.tasks.internal.track.TrackJson;
import io.millrace.tasks.internal.track.TrackKeys;
import io.millrace.video.internal.source.SourceFrames;
import io.millrace.video.internal.source.VideoSource;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What {@code bench} finds for a video: the processor time of decoding it, running the task and tracking.
 *
 * @param frames the times of the frames that were taken
 * @param videoSeconds how much of the video they cover
 * @param runShare the pixels that went through the model, over those of a full run on each frame
 */
record CameraTiming(Timing frames, double camerasPerCore, double fps, double videoSeconds, double runShare) {
    /** Warms up for a third of the time given. Then it goes through the video, from its start, for all of that time. */
    static CameraTiming of(PictureTaskType<?> type, TaskSetup setup, Path video, double seconds) throws IOException {
        try (FramePredictor<JsonAnswer> predictor = setup.openForVideo(JsonTask.of(type, setup.settings()))) {
            new Measurement(setup, seconds / 3).run(predictor, video);
            return new Measurement(setup, seconds).run(predictor, video);
        }
    }

    /** The first frame of a video. */
    static Frame firstFrame(TaskSetup setup, Path video) throws IOException {
        try (VideoSource source = VideoSource.open(video);
                Frames frames = frames(setup, source)) {
            return Optional.ofNullable(frames.next()).orElseThrow(() -> noFrames(video));
        }
    }

    String summary() {
        return String.format(
                Locale.ROOT,
                "%.1f cameras per core at %.1f frames a second, from %.0f s of video, with %.0f%% of the pixels run",
                camerasPerCore,
                fps,
                videoSeconds,
                100 * runShare);
    }

    private static Frames frames(TaskSetup setup, VideoSource source) {
        return new SourceFrames(
                source,
                setup.settings().get(VideoKeys.FPS),
                setup.model().limits().maxPixels(),
                damageMs -> {});
    }

    private static CommandFailure noFrames(Path video) {
        return new CommandFailure(video + " has no frame that can be decoded");
    }

    private static final class Measurement {
        /** With skipping, fewer frames would overweight the full run that comes first. */
        private static final int MIN_FRAMES = 10;

        private final TaskSetup setup;
        private final long endNanos;
        private final List<Double> timesMs = new ArrayList<>();
        private double shares;
        private double videoSeconds;
        private long lastMs;
        private long lastCpuNanos;

        Measurement(TaskSetup setup, double seconds) {
            this.setup = setup;
            this.endNanos = System.nanoTime() + (long) (seconds * 1e9);
        }

        CameraTiming run(FramePredictor<JsonAnswer> predictor, Path video) throws IOException {
            Optional<TrackOptions> tracking = TrackKeys.ifEnabled(setup.settings());
            double longestSeconds = 0;
            while (!isOver()) {
                int before = timesMs.size();
                CameraState state = new CameraState();
                try (VideoSource source = VideoSource.open(video);
                        Frames frames = untilOver(frames(setup, source))) {
                    lastCpuNanos = cpuNanos();
                    predictor.predict(frames, (frame, outcome) -> finish(outcome, tracking, state));
                }
                int count = timesMs.size() - before;
                if (count == 0 && before == 0) {
                    throw noFrames(video);
                }
                double covered =
                        count < 2 ? count / setup.settings().get(VideoKeys.FPS) : lastMs / 1000.0 * count / (count - 1);
                videoSeconds += covered;
                longestSeconds = Math.max(longestSeconds, covered);
            }
            Timing timing = Timing.of(timesMs.stream().mapToDouble(ms -> ms), 1);
            double fps = timesMs.size() / videoSeconds;
            return new CameraTiming(timing, timing.perSecond() / fps, fps, longestSeconds, shares / timesMs.size());
        }

        private void finish(FrameOutcome<JsonAnswer> frame, Optional<TrackOptions> tracking, CameraState state) {
            ObjectNode result = frame.answer().writeTo(ResultJson.object());
            tracking.ifPresent(options -> TrackJson.track(
                    new Tracker(options.withMinScore(frame.answer().minScore()), "bench", state),
                    frame.timestampMs(),
                    result));
            long cpuNanos = cpuNanos();
            timesMs.add((double) (cpuNanos - lastCpuNanos) / 1e6);
            lastCpuNanos = cpuNanos;
            lastMs = frame.timestampMs();
            shares += frame.runShare();
        }

        private Frames untilOver(Frames frames) {
            return new Frames() {
                @Override
                public @Nullable Frame next() {
                    return isOver() ? null : frames.next();
                }

                @Override
                public void close() {
                    frames.close();
                }
            };
        }

        private boolean isOver() {
            return timesMs.size() >= MIN_FRAMES && System.nanoTime() - endNanos >= 0;
        }

        /** The process's time also counts the compiler, which a long job soon stops needing, so it is the last resort. */
        private long cpuNanos() {
            return setup.model().options().threads() == 1
                    ? ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime()
                    : ProcessHandle.current()
                            .info()
                            .totalCpuDuration()
                            .orElseThrow()
                            .toNanos();
        }
    }
}

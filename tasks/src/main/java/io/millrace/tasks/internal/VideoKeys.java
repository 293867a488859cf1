package io.millrace.tasks.internal;

import io.millrace.engine.video.VideoOptions;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.time.Duration;
import java.util.List;

/** The keys that say which frames of a video are taken, and how large a clip may be. */
public final class VideoKeys {
    public static final Setting<Double> FPS = Setting.withDefault(
            "video.fps",
            ValueType.number().where("a number above 0, up to 1000", fps -> fps > 0 && fps <= VideoOptions.MAX_FPS),
            (int) VideoOptions.DEFAULT.fps(),
            "The most frames to take from each second of a video. Each gives one result.");
    public static final Setting<Boolean> SKIP_UNCHANGED = Setting.withDefault(
            "video.skip-unchanged",
            ValueType.FLAG,
            false,
            "Reuses the answer for a frame that has not changed, and runs a detector only where one has.");

    private static final Setting<Integer> FRAME_PIXELS = Setting.withDefault(
            "limits.frame-pixels",
            ValueType.wholeNumber(1),
            VideoOptions.DEFAULT.maxPixels(),
            "The largest frame of a clip, as width times height. `limits.pixels` holds too.");
    private static final Setting<Integer> CLIP_FRAMES = Setting.withDefault(
            "limits.clip-frames",
            ValueType.wholeNumber(1),
            VideoOptions.DEFAULT.maxFrames(),
            "The most frames in a clip, whether they are taken or not.");
    private static final Setting<Duration> CLIP_DURATION = Setting.withDefault(
            "limits.clip-duration",
            ValueType.POSITIVE_DURATION,
            VideoOptions.DEFAULT.maxDuration().toMinutes() + "min",
            "The longest clip.");

    public static final List<Setting<?>> ALL = List.of(FPS, SKIP_UNCHANGED, FRAME_PIXELS, CLIP_FRAMES, CLIP_DURATION);

    private VideoKeys() {}

    public static VideoOptions options(Settings settings) {
        return VideoOptions.DEFAULT
                .withFps(settings.get(FPS))
                .withSkipUnchanged(settings.get(SKIP_UNCHANGED))
                .withMaxPixels(settings.get(FRAME_PIXELS))
                .withMaxFrames(settings.get(CLIP_FRAMES))
                .withMaxDuration(settings.get(CLIP_DURATION));
    }
}

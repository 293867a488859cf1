package io.millrace.video.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Limits;
import io.millrace.engine.image.Picture;
import io.millrace.engine.video.ClipDecoder;
import io.millrace.engine.video.Frame;
import io.millrace.engine.video.Frames;
import io.millrace.engine.video.VideoOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The videos that tools/video_cases.py writes, and what they show. */
public final class Cases {
    public static final VideoOptions EVERY_FRAME = VideoOptions.DEFAULT.withFps(VideoOptions.MAX_FPS);

    private Cases() {}

    public static Path path(String name) {
        return Path.of("src/test/resources/videos", name);
    }

    public static byte[] bytes(String name) {
        try {
            return Files.readAllBytes(path(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static List<Frame> decode(byte[] clip, long startMs, VideoOptions options) {
        return all(ClipDecoder.load().open(clip, startMs, options, Limits.DEFAULT, Duration.ofMinutes(1)));
    }

    public static List<Frame> all(Frames frames) {
        try (frames) {
            List<Frame> all = new ArrayList<>();
            for (Frame frame = frames.next(); frame != null; frame = frames.next()) {
                all.add(frame);
            }
            return all;
        }
    }

    /** Which frame of its video this is, counting to 30, by the grey of its lower right quarter. */
    public static int number(Frame frame) {
        Picture picture = frame.picture();
        int green = picture.rgb(picture.width() * 3 / 4, picture.height() * 3 / 4) >> 8 & 0xff;
        return (int) Math.round((green - 19.5) / 7);
    }

    /** The wrong matrix or range is off by 12 or more in one of these. */
    public static void assertColours(Picture picture) {
        int x = picture.width() / 4;
        int y = picture.height() / 4;
        assertThat(distance(picture.rgb(x, y), 0xc81e28)).as("red").isLessThanOrEqualTo(5);
        assertThat(distance(picture.rgb(3 * x, y), 0x1eb43c)).as("green").isLessThanOrEqualTo(5);
        assertThat(distance(picture.rgb(x, 3 * y), 0x283cd2)).as("blue").isLessThanOrEqualTo(5);
    }

    public static int distance(int rgb, int other) {
        int most = 0;
        for (int shift = 0; shift < 24; shift += 8) {
            most = Math.max(most, Math.abs((rgb >> shift & 0xff) - (other >> shift & 0xff)));
        }
        return most;
    }
}

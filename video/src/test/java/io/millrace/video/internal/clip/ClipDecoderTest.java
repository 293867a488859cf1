package io.millrace.video.internal.clip;

import static io.millrace.video.internal.Cases.EVERY_FRAME;
import static io.millrace.video.internal.Cases.bytes;
import static io.millrace.video.internal.Cases.decode;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Limits;
import io.millrace.engine.image.Picture;
import io.millrace.engine.video.Frame;
import io.millrace.engine.video.VideoOptions;
import io.millrace.video.internal.Cases;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClipDecoderTest {
    private static final long START_MS = 1_798_200_000_000L;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "h264.mp4",
                "b-frames.mp4",
                "b-frames.ts",
                "b-frames.mkv",
                "fragments.mp4",
                "live.mkv",
                "clock-wraps.ts",
                "audio-first.ts",
                "audio-first.mp4",
                "h265.mp4",
                "h265.ts",
                "h265-10-bits.mkv",
                "h264-444.mp4",
                "vp9.webm",
                "vp9-bt709-full.webm",
                "av1.mkv",
                "mpeg4.mp4",
                "mjpeg.mkv",
                "bt709.ts",
                "bt709-full.mp4",
                "bt601-full.mkv",
                "wide-pixels.ts",
                "narrow-pixels.webm"
            })
    void givesEachFrameItsPictureAndTime(String name) {
        List<Frame> frames = decode(bytes(name), START_MS, EVERY_FRAME);

        assertThat(frames).hasSize(20);
        for (int n = 0; n < 20; n++) {
            Picture picture = frames.get(n).picture();
            assertThat(frames.get(n).timestampMs()).isEqualTo(START_MS + 100L * n);
            assertThat(Cases.number(frames.get(n))).isEqualTo(n);
            assertThat(List.of(picture.width(), picture.height())).containsExactly(64, 48);
            Cases.assertColours(picture);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "turned-90.mp4", "turned-180.mp4", "turned-270.mkv", "mirrored.mp4", "flipped.mp4",
                "turned-90-mirrored.mp4", "turned-270-mirrored.mp4", "odd-size.webm", "bt709.ts", "bt709-full.mp4",
                "h265-10-bits.mkv"
            })
    void showsThePixelsThatTheFfmpegProgramShows(String name) {
        Picture expected = Picture.decode(bytes(name + ".png"), Limits.DEFAULT);
        Picture picture = decode(bytes(name), 0, EVERY_FRAME).get(0).picture();

        assertThat(picture.bounds()).isEqualTo(expected.bounds());
        for (int i = 0; i < picture.width() * picture.height(); i++) {
            int x = i % picture.width();
            int y = i / picture.width();
            // FFmpeg's routines for different processors round differently.
            assertThat(Cases.distance(picture.rgb(x, y), expected.rgb(x, y)))
                    .as("at %d, %d", x, y)
                    .isLessThanOrEqualTo(3);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"variable-rate.mp4", "variable-rate.mkv"})
    void keepsAVariableFrameRate(String name) {
        assertThat(decode(bytes(name), 0, EVERY_FRAME))
                .extracting(Frame::timestampMs)
                .isEqualTo(IntStream.range(0, 20)
                        .mapToObj(n -> n < 10 ? 40L * n : 400L + 330L * (n - 10))
                        .toList());
        assertThat(decode(bytes(name), 0, VideoOptions.DEFAULT))
                .extracting(Cases::number)
                .containsExactly(0, 5, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19);
    }

    @Test
    void startsATrimmedFileWhereItsEditListSays() {
        List<Frame> frames = decode(bytes("trimmed.mp4"), 0, EVERY_FRAME);

        assertThat(frames).hasSize(15).allMatch(frame -> frame.timestampMs() == 100L * (Cases.number(frame) - 5));
    }

    @Test
    void followsAChangeOfSizeBetweenClips() {
        assertThat(List.of("bt709.ts", "large.ts", "bt709.ts"))
                .extracting(name ->
                        decode(bytes(name), 0, EVERY_FRAME).get(0).picture().width())
                .containsExactly(64, 96, 64);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mp4", "ts", "mkv"})
    void takesTheSameFramesWhereverClipsAreCut(String extension) {
        for (double fps : new double[] {5, 1, 0.4, 7, 30, 60}) {
            for (long startMs : new long[] {START_MS, START_MS + 123, 1017}) {
                VideoOptions options = VideoOptions.DEFAULT.withFps(fps);
                List<Frame> whole = decode(bytes("whole.mp4"), startMs, options);
                List<Frame> cut = new ArrayList<>();
                for (int i = 0; i < 4; i++) {
                    cut.addAll(decode(
                            bytes("cut-" + i + "." + extension), startMs + Math.round(i * 25_000 / 30.0), options));
                }

                assertThat(cut.stream().map(Cases::number).toList())
                        .as("%s a second from %d", fps, startMs)
                        .isEqualTo(whole.stream().map(Cases::number).toList());
            }
        }
    }

    @Test
    void takesTwoSegmentsOfATransportStreamAsOneClip() {
        byte[] first = bytes("cut-0.ts");
        byte[] second = bytes("cut-1.ts");
        byte[] joined = ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();

        assertThat(decode(joined, 0, EVERY_FRAME)).hasSize(50);
    }

    @Test
    void takesTheFirstFrameOfEachStep() {
        assertThat(decode(bytes("h264.mp4"), START_MS + 150, VideoOptions.DEFAULT.withFps(2)))
                .extracting(frame -> frame.timestampMs() - START_MS)
                .containsExactly(550L, 1050L, 1550L, 2050L);
    }

    @Test
    void startsAnOpenGopAtItsKeyFrame() {
        List<Frame> frames = decode(bytes("open-gop-1.ts"), 2300, VideoOptions.DEFAULT);

        assertThat(frames).allMatch(frame -> Cases.number(frame) == frame.timestampMs() / 100 % 30);
        assertThat(frames).extracting(Frame::timestampMs).startsWith(2300L, 2400L, 2600L);
    }
}

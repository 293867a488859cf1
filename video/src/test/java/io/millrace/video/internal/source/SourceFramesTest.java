package io.millrace.video.internal.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.sun.net.httpserver.HttpServer;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Picture;
import io.millrace.engine.video.Frame;
import io.millrace.engine.video.VideoOptions;
import io.millrace.video.internal.Cases;
import io.millrace.video.internal.ffmpeg.Encoder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourceFramesTest {
    @TempDir
    Path folder;

    private final List<Long> damage = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "b-frames.h264",
                "mpeg4.avi",
                "mpeg2.ts",
                "vp8.webm",
                "b-frames.mp4",
                "audio-first.ts",
                "live.mkv",
                "clock-wraps.ts",
                "h265.ts",
                "av1.mkv"
            })
    void readsAnyVideoFromItsOwnStart(String name) {
        List<Frame> frames = read(Cases.path(name), VideoOptions.MAX_FPS);

        assertThat(frames).hasSize(20);
        for (int n = 0; n < 20; n++) {
            assertThat(frames.get(n).timestampMs()).isEqualTo(100L * n);
            assertThat(Cases.number(frames.get(n))).isEqualTo(n);
        }
        assertThat(damage).isEmpty();
        try (VideoSource source = VideoSource.open(Cases.path(name))) {
            assertThat(source.durationMs().orElseThrow()).isBetween(1900L, 2100L);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"cut-2.mkv", "cut-2.mp4", "cut-2.ts"})
    void aSegmentLastsAsLongAsItsOwnFrames(String name) {
        try (VideoSource source = VideoSource.open(Cases.path(name))) {
            assertThat(source.durationMs().orElseThrow()).isCloseTo(25 * 1000 / 30, within(2L));
        }
    }

    @ParameterizedTest
    @CsvSource({"b-frames.mkv, false", "b-frames.mp4, false", "live.mkv, true", "fragments.mp4, true"})
    void aRecordingIsNoCameraThoughItsServerStatesNoLength(String name, boolean live) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(Cases.bytes(name));
            }
        });
        server.start();
        String url = "http://localhost:" + server.getAddress().getPort() + "/" + name;
        try (VideoSource source = VideoSource.open(VideoLocation.ofUrl(url), false, () -> false)) {
            assertThat(source.isLive()).isEqualTo(live);
        } finally {
            server.stop(0);
        }
    }

    @Test
    void aPictureTooLargeToEncodeIsABadInput() {
        assertThatThrownBy(() -> Encoder.h264(4000, 3000, 28, 10).close())
                .isInstanceOf(RecordException.class)
                .hasMessage("frames of 4000 x 3000 pixels cannot be encoded");
    }

    @Test
    void goesOnThroughAJumpOfTheClockAndAChangeOfSize() throws IOException {
        Path joined = Files.write(folder.resolve("joined.ts"), Cases.bytes("bt709.ts"));
        Files.write(joined, Cases.bytes("large.ts"), StandardOpenOption.APPEND);

        assertThat(read(joined, 1))
                .extracting(frame -> frame.timestampMs() + " " + Cases.number(frame) + " "
                        + frame.picture().width())
                .containsExactly("0 0 64", "1000 10 64", "2000 0 96", "3000 10 96");
    }

    @Test
    void leavesOutDamagedFramesUntilTheNextKeyFrame() throws IOException {
        byte[] bytes = Cases.bytes("whole.mp4");
        Arrays.fill(bytes, 300, 330, (byte) 0xff);

        List<Frame> frames = read(Files.write(folder.resolve("damaged.mp4"), bytes), 30);

        assertThat(damage).hasSize(1);
        assertThat(frames)
                .hasSizeBetween(75, 99)
                .allMatch(frame -> Cases.number(frame) == Math.round(frame.timestampMs() * 0.03) % 30);
    }

    @Test
    void tellsVideosFromOtherFilesByTheirContent() throws IOException {
        assertThat(VideoSource.isVideo(Files.write(folder.resolve("recording"), Cases.bytes("b-frames.h264"))))
                .isTrue();
        assertThat(VideoSource.isVideo(Files.write(folder.resolve("picture"), Cases.bytes("flipped.mp4.png"))))
                .isFalse();
        assertThat(VideoSource.isVideo(Files.writeString(folder.resolve("notes.txt"), "some words\n".repeat(200))))
                .isFalse();
        assertThatThrownBy(() -> VideoSource.open(Cases.path("no-video.mp4"))).hasMessage("it holds no video");
    }

    @Test
    void singleFramesAreUprightJpegFiles() {
        try (VideoSource source = VideoSource.open(Cases.path("turned-90.mp4"));
                VideoSegments frames = new JpegFrames(new SourceFrames(source, 5, 1 << 20, damage::add))) {
            frames.next();
            VideoSegment second = frames.next();
            Picture picture = Picture.decode(second.bytes(), Limits.DEFAULT);

            assertThat(second.firstMs()).isEqualTo(200);
            assertThat(picture.width()).isEqualTo(48);
            assertThat(Cases.distance(picture.rgb(12, 16), 0x1eb43c)).isLessThanOrEqualTo(5);
        }
    }

    @Test
    void aWrittenFileHasItsPicturesAndTimes() throws IOException {
        Path file = folder.resolve("a: video.mp4");
        try (VideoWriter writer = new VideoWriter(file, 10)) {
            for (Frame frame : read(Cases.path("variable-rate.mkv"), 5)) {
                writer.write(frame.picture(), frame.timestampMs());
            }
        }

        List<Frame> frames = read(file, VideoOptions.MAX_FPS);
        assertThat(frames).extracting(Frame::timestampMs).hasSize(12).startsWith(0L, 200L, 400L, 730L, 1060L);
        assertThat(frames).extracting(Cases::number).startsWith(0, 5, 10);
        Cases.assertColours(frames.get(0).picture());
    }

    private List<Frame> read(Path file, double fps) {
        try (VideoSource source = VideoSource.open(file)) {
            return Cases.all(new SourceFrames(source, fps, 1 << 20, damage::add));
        }
    }
}

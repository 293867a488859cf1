package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.image.Picture;
import io.millrace.engine.testing.Pictures;
import io.millrace.engine.video.Frame;
import io.millrace.engine.video.Frames;
import io.millrace.video.internal.source.SourceFrames;
import io.millrace.video.internal.source.VideoSource;
import io.millrace.video.internal.source.VideoWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PredictVideoTest {
    @TempDir
    Path folder;

    @Test
    void printsEachFrameAndDrawsItsTrackAndLine() throws IOException {
        Path video = Files.move(Videos.write(folder.resolve("door.mp4"), 40, 10), folder.resolve("door"));

        Millrace run = Millrace.succeed(
                "predict",
                "detect",
                "--model",
                "builtin:shapes",
                "--set",
                "lines.gate=[[200,240],[200,0]]",
                "--events",
                folder.resolve("events.jsonl"),
                "--draw",
                folder.resolve("out"),
                video);

        List<JsonNode> lines = run.lines();
        assertThat(lines).hasSize(20);
        for (int n = 0; n < 20; n++) {
            assertThat(lines.get(n).at("/frame/timestamp").asLong()).isEqualTo(200L * n);
            assertThat(lines.get(n).at("/detections/0/box/0").asDouble()).isCloseTo(Videos.left(200L * n), within(8.0));
        }
        assertThat(run.err()).contains("line gate: 1 in, 0 out");
        assertThat(Files.readAllLines(folder.resolve("events.jsonl")))
                .extracting(line -> Millrace.parse(line).path("type").asText())
                .containsExactly("line", "end");
        List<Frame> drawn = frames(folder.resolve("out/door.mp4"));
        assertThat(drawn).extracting(Frame::timestampMs).hasSize(20).endsWith(3800L);
        Picture last = drawn.get(19).picture();
        assertThat(last.rgb(200, 30) & 0xff).as("the white line").isGreaterThan(200);
        assertThat(Math.abs((last.rgb(260, 160) >> 8 & 0xff) - 0x78) + Math.abs((last.rgb(260, 160) >> 16) - 0x70))
                .as("the trail")
                .isGreaterThan(30);
    }

    @Test
    void aVideoThatIsCutOffGivesItsFramesAndThenAnError() throws IOException {
        byte[] whole = Files.readAllBytes(Videos.write(folder.resolve("whole.mp4"), 40, 10));
        Path cut = Files.write(folder.resolve("cut.mp4"), Arrays.copyOf(whole, whole.length * 2 / 3));
        Path empty = Files.write(folder.resolve("empty.mp4"), new byte[0]);

        Millrace run =
                Millrace.run("predict", "detect", "--model", "builtin:shapes", "--set", "video.fps=1", cut, empty);

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.lines())
                .extracting(line -> line.has("error")
                        ? line.at("/error/kind").asText()
                        : line.at("/frame/timestamp").asText())
                .startsWith("0", "1000")
                .endsWith("corrupt", "corrupt");
    }

    @Test
    void skippingReusesTheAnswerOnceTheSquareStandsStillAndIsRefusedForPictures() throws IOException {
        Path video = folder.resolve("door.mp4");
        try (VideoWriter writer = new VideoWriter(video, 10)) {
            for (int n = 0; n < 14; n++) {
                writer.write(Videos.frame(2 * Math.min(n, 2)), 200L * n);
            }
        }
        Path picture = Files.write(folder.resolve("a.png"), Pictures.black(8, 8));
        String skip = "video.skip-unchanged=true";

        List<JsonNode> lines = Millrace.succeed("predict", "detect", "--model", "builtin:shapes", "--set", skip, video)
                .lines();
        Millrace refused = Millrace.run("predict", "detect", "--model", "builtin:shapes", "--set", skip, picture);

        assertThat(lines).hasSize(14);
        for (int n = 0; n < 14; n++) {
            boolean run = n <= 2 || n == 12;
            assertThat(lines.get(n).at("/detections/0/box/0").asDouble())
                    .isCloseTo(Videos.left(200L * Math.min(n, 2)), within(8.0));
            assertThat(lines.get(n).at("/frame/reused").asBoolean()).isEqualTo(!run);
            assertThat(lines.get(n).at("/frame/runShare").asDouble()).isEqualTo(run ? 1 : 0);
        }
        assertThat(refused.status()).isNotZero();
        assertThat(refused.err()).contains("video.skip-unchanged", "needs video");
    }

    @Test
    void benchGivesTheCamerasOfACoreAtTheRateThatIsTaken() throws IOException {
        Path video = Videos.write(folder.resolve("door.mp4"), 20, 10);

        JsonNode timing = Millrace.parse(Millrace.succeed(
                        "bench",
                        "builtin:shapes",
                        "--input",
                        video,
                        "--set",
                        "video.fps=2",
                        "--seconds",
                        "0.01",
                        "--json")
                .out());

        assertThat(timing.path("fps").asDouble()).isCloseTo(2, within(0.01));
        assertThat(timing.path("camerasPerCore").asDouble())
                .isPositive()
                .isCloseTo(timing.path("perSecond").asDouble() / 2, withinPercentage(1));
    }

    @Test
    void inspectCountsEachSlotsDecoder() {
        JsonNode without = Millrace.parse(Millrace.succeed("inspect", "builtin:shapes", "--slots", 4, "--json")
                .out());
        JsonNode with = Millrace.parse(
                Millrace.succeed("inspect", "builtin:shapes", "--slots", 4, "--video", "3840x2160", "--json")
                        .out());

        long decoderBytes = with.at("/video/decoderBytes").asLong();
        assertThat(decoderBytes).as("16 reference frames in 4:2:0").isGreaterThan(16L * 3840 * 2160 * 3 / 2);
        assertThat(offHeapMib(with) - offHeapMib(without)).isGreaterThan((4 * decoderBytes) >> 20);
    }

    private static long offHeapMib(JsonNode facts) {
        return Long.parseLong(facts.at("/flink/taskmanager.memory.task.off-heap.size")
                .asText()
                .replace("m", ""));
    }

    private static List<Frame> frames(Path file) {
        List<Frame> all = new ArrayList<>();
        try (VideoSource source = VideoSource.open(file);
                Frames frames = new SourceFrames(source, 1000, 1 << 20, ms -> {})) {
            for (Frame frame = frames.next(); frame != null; frame = frames.next()) {
                all.add(frame);
            }
        }
        return all;
    }
}

package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.internal.demo.Scene;
import io.millrace.engine.task.audio.Pcm;
import io.millrace.engine.testing.TinyVocoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
    @Test
    void findsEveryShapeInItsOwnScenes(@TempDir Path out) throws IOException {
        Millrace run = Millrace.succeed("demo", "--out", out);

        List<JsonNode> results = Files.readAllLines(out.resolve("results.jsonl")).stream()
                .map(Millrace::parse)
                .toList();
        assertThat(results).hasSize(8);
        for (int number = 1; number <= results.size(); number++) {
            JsonNode result = results.get(number - 1);
            assertThat(result.at("/source/key").asText()).isEqualTo("scene-" + number + ".jpg");
            assertThat(result.findValuesAsText("label"))
                    .containsExactlyInAnyOrderElementsOf(Scene.draw(number).shapes().stream()
                            .map(Scene.Shape::label)
                            .toList());
            assertThat(out.resolve("scene-" + number + ".jpg")).isNotEmptyFile();
        }
        assertThat(run.err()).contains("draws its own scenes", "For real photographs");
    }

    @Test
    void countsEveryCrossingInItsOwnVideo(@TempDir Path out) throws IOException {
        Millrace run = Millrace.succeed("demo", "video", "--out", out);

        assertThat(run.out()).contains("Crossings counted: 5 in, 3 out. True: 5 in, 3 out.", "zone corner: 3 entered");
        assertThat(Files.readAllLines(out.resolve("results.jsonl")))
                .extracting(line -> Millrace.parse(line).at("/frame/timestamp").asLong())
                .isEqualTo(LongStream.range(0, 80).mapToObj(n -> 200 * n).toList());
        assertThat(out.resolve("events.jsonl")).isNotEmptyFile();
        assertThat(out.resolve("shapes.mp4")).isNotEmptyFile();
    }

    @Test
    void streamsLatentsThroughKafkaIntoAWavFile(@TempDir Path folder) throws IOException {
        float[] steps = TinyVocoder.utterance(1, 1000);
        Path latents = Files.write(folder.resolve("call.npy"), TinyVocoder.npy(steps));
        Path model = TinyVocoder.write(1, folder.resolve("vocoder.onnx"));

        Millrace.succeed("demo", "audio", "--model", model, "--out", folder.resolve("out"), latents);

        assertThat(Files.readAllBytes(folder.resolve("out/call.wav")))
                .endsWith(Pcm.S16LE.encode(TinyVocoder.sound(1, steps), 0, 2 * steps.length));
        assertThat(Files.readAllLines(folder.resolve("out/results.jsonl"))).hasSize(3);
    }
}

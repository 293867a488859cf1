package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.Limits;
import io.millrace.engine.internal.demo.Scene;
import io.millrace.engine.tensor.Npy;
import io.millrace.engine.tensor.Npz;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Models;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelCommandsTest {
    @TempDir
    Path folder;

    private Path tripling;

    @BeforeEach
    void writeModel() {
        tripling = Models.write(Models.scaling(3), folder.resolve("m.onnx"));
    }

    @Test
    void aCompiledModelInfers() throws IOException {
        Path input = Files.write(folder.resolve("in.npy"), Npy.write(Tensor.of(new float[] {1, 2}, 1, 2)));

        Millrace.succeed("compile", tripling, "-o", folder.resolve("m.millrace"));
        Millrace.succeed(
                "infer", folder.resolve("m.millrace"), "--input", input, "--output", folder.resolve("out.npz"));

        assertThat(Npz.read(Files.readAllBytes(folder.resolve("out.npz")), Limits.DEFAULT))
                .containsExactly(Map.entry("y", Tensor.of(new float[] {3, 6}, 1, 2)));
    }

    @Test
    void compileDoesNotOverwriteItsSource() throws IOException {
        byte[] before = Files.readAllBytes(tripling);

        assertThat(Millrace.run("compile", tripling, "-o", tripling).status()).isEqualTo(1);
        assertThat(tripling).hasBinaryContent(before);
    }

    @Test
    void inferOverwritesNeitherItsInputNorItsModel() throws IOException {
        byte[] npz = Npz.write(Map.of("x", Tensor.of(new float[] {1, 2}, 1, 2)));
        byte[] model = Files.readAllBytes(tripling);
        Path input = Files.write(folder.resolve("in.npz"), npz);

        assertThat(Millrace.run("infer", tripling, "--input", input, "--output", folder.resolve("./in.npz"))
                        .err())
                .contains("is the input");
        assertThat(Millrace.run("infer", tripling, "--input", input, "--output", tripling)
                        .err())
                .contains("is the model");
        assertThat(input).hasBinaryContent(npz);
        assertThat(tripling).hasBinaryContent(model);
    }

    @Test
    void inspectDescribesTheModelAndItsMemory() {
        JsonNode facts = Millrace.parse(Millrace.succeed("inspect", "builtin:shapes", "--json", "--slots", 3)
                .out());

        assertThat(facts.path("family").asText()).isEqualTo("yolo");
        assertThat(facts.path("labels").toString()).isEqualTo("[\"circle\",\"square\",\"triangle\"]");
        assertThat(facts.at("/outputs/0/shape/1").asInt()).isEqualTo(4 + 3);
        assertThat(facts.at("/flink/taskmanager.numberOfTaskSlots").asText()).isEqualTo("3");
        assertThat(Millrace.succeed("inspect", tripling).out()).contains("x float32[1, ?]", "Mul 1");
    }

    @Test
    void benchReportsInJson() {
        JsonNode timing = Millrace.parse(
                Millrace.succeed("bench", "builtin:shapes", "--task", "detect", "--seconds", "0.01", "--json")
                        .out());

        assertThat(timing.path("medianMs").asDouble())
                .isPositive()
                .isLessThanOrEqualTo(timing.path("p99Ms").asDouble());
        assertThat(timing.path("perSecond").asDouble()).isPositive();
    }

    @Test
    void benchListsTheCostliestLayersFirstAndSumsThemByType() {
        JsonNode profile = Millrace.parse(
                        Millrace.succeed("bench", "builtin:shapes", "--profile", "--seconds", "0.01", "--json")
                                .out())
                .at("/profiles/0");
        JsonNode layers = profile.path("layers");

        assertThat(layers.findValuesAsText("op")).contains("Conv");
        assertThat(layers.findValues("ms").stream().map(ms -> -ms.asDouble())).isSorted();
        assertThat(profile.path("operators").findValuesAsText("op"))
                .contains("Conv")
                .doesNotHaveDuplicates();
        assertThat(profile.path("operators").findValues("ms").stream()
                        .mapToDouble(JsonNode::asDouble)
                        .sum())
                .isCloseTo(profile.path("totalMs").asDouble(), within(1e-6));
    }

    @Test
    void benchDoesNotProfileChunks() {
        Millrace run = Millrace.run("bench", "builtin:shapes", "--profile", "--chunk", "1");

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains("--input in place of --chunk");
    }

    @Test
    void predictGoesOnPastABadFileAndDrawsTheOthers() throws IOException {
        Path pictures = Files.createDirectory(folder.resolve("pictures"));
        Files.writeString(pictures.resolve("a.jpg"), "not a picture");
        Files.write(pictures.resolve("b.JPG"), Scene.draw(2).jpeg());
        Files.writeString(pictures.resolve("notes.txt"), "passed over");

        Millrace run = Millrace.run("predict", "detect", "--model", "builtin:shapes", "--draw", pictures, pictures);

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.lines()).hasSize(2);
        assertThat(run.lines().get(0).at("/error/kind").asText()).isEqualTo("unsupported-format");
        assertThat(run.lines().get(1).findValuesAsText("label"))
                .containsExactlyInAnyOrderElementsOf(
                        Scene.draw(2).shapes().stream().map(Scene.Shape::label).toList());
        assertThat(pictures.resolve("b.JPG")).hasBinaryContent(Scene.draw(2).jpeg());
        assertThat(pictures.resolve("b-2.jpg")).isNotEmptyFile();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "inspect nowhere.onnx | 1 | nowhere.onnx: no such file or folder",
                "infer builtin:shapes --input nowhere.npz --output x | 1 | nowhere.npz: no such file or folder",
                "predict detect --model builtin:shapes --set detect.classes=cirle x.jpg | 1 | cirle",
                "run nowhere.yaml | 1 | nowhere.yaml",
                "demo nowhere.jpg | 1 | nowhere.jpg: no such file or folder",
                "insepct x | 2 | did you mean inspect",
                "bench m --thread 2 | 2 | did you mean --threads",
                "predict tensor --model m x | 2 | a picture task",
                "predict detcet --model m x | 2 | none of",
                "bench m --threads 0 | 2 | above 0",
                "tail job.yaml --set threads | 2 | key=value"
            })
    void aMistakeIsOneOrTwoPlainLines(String call, int status, String message) {
        Millrace run = Millrace.run((Object[]) call.split(" "));

        assertThat(run.status()).isEqualTo(status);
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains(message).doesNotContain("Exception");
        assertThat(run.err().lines()).hasSizeBetween(1, 2);
    }

    @Test
    void anOptionThatIsCloseToNoneGetsNoHint() {
        assertThat(Millrace.run("bench", "m", "--threshold", "1").err())
                .contains("--threshold")
                .doesNotContain("did you mean");
    }

    @Test
    void helpHasExamplesAndCompletionHasFlags() {
        assertThat(Millrace.succeed("feed", "--help").out()).contains("Examples:", "millrace feed config/detect.yaml");
        assertThat(Millrace.succeed("completion").out()).contains("--dead-letters", "anomaly");
    }
}

package io.millrace.engine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Damage;
import io.millrace.engine.testing.Models;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelTest {
    @TempDir
    Path folder;

    /** {@code y = relu(x + w)} with {@code w[i] = i}, large enough to be external data. */
    private static Graph ramp() {
        GraphBuilder graph = new GraphBuilder(Opsets.of(13));
        String x = graph.input(TensorSpec.of("x", DataType.FLOAT32, 1, 1000));
        Tensor ramp = Tensor.of(LongStream.range(0, 1000).toArray(), 1000).cast(DataType.FLOAT32);
        graph.node("Add", x, graph.constant(ramp)).writing("sum");
        graph.output(graph.add("Relu", "sum"), TensorSpec.unknown("y"));
        return graph.build();
    }

    private static float[] onZeros(Model model) {
        try (Engine engine = model.load()) {
            return engine.run(Map.of("x", Tensor.zeros(DataType.FLOAT32, 1, 1000)))
                    .values()
                    .iterator()
                    .next()
                    .floats();
        }
    }

    @Test
    void readsExternalDataAndFindsTheModelInItsFolder() {
        Models.write(ramp(), folder.resolve("ramp.onnx"));
        Model model = Model.read(folder);

        assertThat(model.outputs()).containsExactly(TensorSpec.of("y", DataType.FLOAT32, 1, 1000));
        assertThat(onZeros(model)).startsWith(0, 1, 2).endsWith(999);
    }

    @Test
    void readsAFileUriWithOrWithoutItsEscapes() {
        Path file = Models.write(ramp(), folder.resolve("my models/ramp.onnx"));
        String uri = file.toUri().toString();

        assertThat(List.of(uri, uri.replace("%20", " ")))
                .allSatisfy(text -> assertThat(Model.read(text).id())
                        .isEqualTo(Model.read(file).id()));
        assertThatThrownBy(() -> Model.read("file://models/ramp.onnx"))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("not a valid file URI");
    }

    @Test
    void anEngineFileKeepsTheModelAndIsReproducible() throws IOException {
        Path source = Models.write(
                ramp(),
                Map.of("names", "{0: 'cat', 2: \"dog's\", 3: 'caf\\xe9: \\'a\\''}"),
                folder.resolve("ramp.onnx"));
        Model.read(source).save(folder.resolve("a.millrace"));
        Model.read(folder.resolve("a.millrace")).save(folder.resolve("renamed"));
        Model stored = Model.read(folder.resolve("renamed"));

        assertThat(folder.resolve("renamed")).hasSameBinaryContentAs(folder.resolve("a.millrace"));
        assertThat(stored.id()).isEqualTo(Model.read(source).id());
        assertThat(stored.labels()).containsExactly("cat", "1", "dog's", "café: 'a'");
        assertThat(onZeros(stored)).endsWith(998, 999);
    }

    @Test
    void anyDamageToAnEngineFileIsNoticed() throws IOException {
        Path file = folder.resolve("a.millrace");
        Models.of(ramp()).save(file);
        byte[] valid = Files.readAllBytes(file);
        for (int seed = 0; seed < 100; seed++) {
            byte[] damaged = Damage.of(valid, new Random(seed * 7919L));
            if (!Arrays.equals(valid, damaged)) {
                Files.write(file, damaged);
                assertThatThrownBy(() -> Model.read(file)).isInstanceOf(ModelException.class);
            }
        }
    }

    @Test
    void damagedOnnxGivesAModelOrARefusal() throws IOException {
        Path file = Models.write(Models.counting(), folder.resolve("count.onnx"));
        Damage.expectModelOrRefusal(file, file, 200);
    }

    @Test
    void labelsComeFromAMetadataFileAsWindowsSavesIt() throws IOException {
        Files.writeString(
                folder.resolve("metadata.yaml"),
                "\uFEFFtask: detect\r\nnames:\r\n  0: person\r\n  1: traffic light\r\n");
        Model model = Model.read(Models.write(ramp(), folder.resolve("ramp.onnx")));

        assertThat(model.labels()).containsExactly("person", "traffic light");
        assertThat(model.metadata()).containsEntry("task", "detect");
    }

    @Test
    void cutsAtNamedTensors() {
        Model model = Models.of(ramp());
        Model head = model.cut(List.of(), List.of("sum"));
        Model tail = model.cut(List.of("sum"), List.of());

        assertThat(onZeros(head)).endsWith(999);
        assertThat(onZeros(tail)).containsOnly(0);
        assertThat(Set.of(model.id(), head.id(), tail.id())).hasSize(3);
        assertThatThrownBy(() -> model.cut(List.of("summ"), List.of())).hasMessageContaining("did you mean 'sum'");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "m.onnx | '' | the file is empty",
                "m.onnx | version https://git-lfs.github.com/spec/v1 | Git LFS pointer",
                "m.onnx | <!DOCTYPE html><html> | an HTML page",
                "m.onnx | some words | not a whole ONNX model",
                "m.onnx | PK..archive/data.pkl | a PyTorch file",
                "m.pt | anything | a PyTorch file",
                "m.engine | ftrt | a TensorRT engine",
                "m.millrace | anything | not an engine file",
                "m.txt | some words | not a model in any of these formats"
            })
    void namesWhatAFileIsInstead(String name, String contents, String message) throws IOException {
        assertRefused(Files.writeString(folder.resolve(name), contents), message);
    }

    @Test
    void namesAMissingOrShortWeightFile() throws IOException {
        Path model = Models.write(ramp(), folder.resolve("ramp.onnx"));
        Files.write(folder.resolve("weights.bin"), new byte[10]);
        assertRefused(model, "'weights.bin' has 10 bytes");
        Files.delete(folder.resolve("weights.bin"));
        assertRefused(model, "'weights.bin' is missing");
    }

    @Test
    void sideFilesMustLieInsideTheFolder() throws IOException {
        Path model = Models.write(ramp(), folder.resolve("inner/ramp.onnx"));
        Files.createSymbolicLink(
                folder.resolve("inner/weights.bin"),
                Files.move(folder.resolve("inner/weights.bin"), folder.resolve("ghts.bin")));
        assertRefused(model, "a link to a file outside");
        Files.writeString(model, Files.readString(model, ISO_8859_1).replace("weights.bin", "../ghts.bin"), ISO_8859_1);
        assertRefused(model, "lies outside");
    }

    @Test
    void theNewestOpsetLoadsAndANewerOneIsRefused() {
        Graph graph = Models.scaling(2);
        IntFunction<Path> withOpset = opset -> Models.write(
                new Graph(Opsets.of(opset), graph.inputs(), graph.outputs(), graph.constants(), graph.nodes()),
                folder.resolve(opset + ".onnx"));

        assertThat(Model.read(withOpset.apply(26)).outputs()).hasSize(1);
        assertRefused(withOpset.apply(99), "too new for the runtime");
    }

    @Test
    void listsEveryUnknownOperatorAtOnce() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.scope("first").add("Frobnicate", graph.input(TensorSpec.of("x", DataType.FLOAT32, 1)));
        graph.output(
                graph.scope("second").add("acme:Polish", graph.add("Relu", x)),
                TensorSpec.of("y", DataType.FLOAT32, 1));

        assertRefused(
                Models.write(graph.build(), folder.resolve("m.onnx")),
                "not supported: Frobnicate (node 'first'), acme:Polish (node 'second~1')");
    }

    @Test
    void refusesASmallFileThatMakesAHugeTensor() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        graph.output(
                graph.add("ReduceSum", graph.add("ConstantOfShape", graph.ints(100_000, 100_000))),
                TensorSpec.unknown("y"));

        assertRefused(Models.write(graph.build(), folder.resolve("m.onnx")), "past the limit");
    }

    private static void assertRefused(Path file, String message) {
        assertThatThrownBy(() -> Model.read(file))
                .isInstanceOf(ModelException.class)
                .hasMessageStartingWith(file.toString())
                .hasMessageContaining(message);
    }
}

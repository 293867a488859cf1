package io.millrace.engine.internal.format.tfjs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Damage;
import io.millrace.engine.testing.Models;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The files of a model: the forms that they come in, and what is said of bad ones. */
class TfjsFormatTest {
    private static final String NETWORK = "a network";
    private static final String LOOP = "a map over TensorArrays with dynamic_size false";

    @TempDir
    Path folder;

    @Test
    void findsAModelOfAnyNameAmongOtherJsonFiles() throws IOException {
        EditableModel source = EditableModel.named(NETWORK);
        Files.move(source.write(folder), folder.resolve("faces.json"));
        Files.writeString(folder.resolve("labels.json"), "[\"face\"]");

        expectAnswers(source, folder);
    }

    @Test
    void aJsonFileBesideAnOnnxModelIsNoSecondModel() throws IOException {
        Models.write(Models.scaling(2), folder.resolve("voice.onnx"));
        Files.writeString(folder.resolve("voice.onnx.json"), "{\"sample_rate\": 22050}");

        assertThat(Model.read(folder).format()).isEqualTo("ONNX");
    }

    @Test
    void readsAFileThatAnEditorSaved() throws IOException {
        EditableModel source = EditableModel.named(NETWORK);
        Path file = source.write(folder);
        Files.writeString(file, "\uFEFF" + source.model().toPrettyString().replace("\n", "\r\n") + "\r\n\r\n");

        expectAnswers(source, file);
    }

    @Test
    void readsTheFirstConvertersNumbersForTypesAndText() throws IOException {
        EditableModel source = EditableModel.named(LOOP);
        for (JsonNode attribute : source.model().findParents("s")) {
            ArrayNode codes = EditableModel.JSON.createArrayNode();
            for (byte code : EditableModel.JSON.convertValue(attribute.get("s"), byte[].class)) {
                codes.add(code);
            }
            ((ObjectNode) attribute).set("s", codes);
        }
        source.model().findParents("type").forEach(attribute -> ((ObjectNode) attribute)
                .put("type", attribute.get("type").asText().equals("DT_FLOAT") ? 1 : 3));

        expectAnswers(source, source.write(folder));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "tensorflowjs_model.pb", "weights_manifest.json"})
    void readsABinaryGraphBesideItsManifest(String entry) throws IOException {
        EditableModel source = EditableModel.named(LOOP);
        writeBinary(source);

        expectAnswers(source, folder.resolve(entry));
    }

    @Test
    void namesInputsAndOutputsAfterTheirNodesAndKeepsTheSignaturesKeys() throws IOException {
        EditableModel source = EditableModel.withInput(-1, 4);
        source.node("top", "TopKV2", "x", source.constant("k", Tensor.of(new long[] {2})));
        ObjectNode outputs = source.model().withObject("/userDefinedMetadata/signature/outputs");
        outputs.putObject("classes").put("name", "top:1");
        outputs.putObject("scores").put("name", "top:0");

        Model model = Model.read(source.write(folder));

        assertThat(model.inputs()).map(TensorSpec::toString).containsExactly("x float32[?, 4]");
        assertThat(model.outputs()).map(TensorSpec::toString).containsExactly("top:1 int32[?, 2]", "top float32[?, 2]");
        assertThat(model.metadata()).containsEntry("signature.outputs.classes", "top:1");
    }

    @Test
    void takesFromTheSignatureTheShapesThatTheGraphDoesNotShow() throws IOException {
        EditableModel source = EditableModel.withInput();
        source.model().withObject("/modelTopology/node/0/attr/shape/shape").put("unknownRank", true);
        source.node("y", "Unique", "x");
        for (String port : List.of("inputs/x", "outputs/y")) {
            ObjectNode described =
                    source.model().withObject("/signature/" + port).put("name", port.split("/", -1)[1] + ":0");
            described.withArray("/tensorShape/dim").addObject().put("size", "3");
        }

        Model model = Model.read(source.write(folder));

        assertThat(model.inputs()).map(TensorSpec::toString).containsExactly("x float32[3]");
        assertThat(model.outputs()).map(TensorSpec::toString).containsExactly("y float32[3]");
    }

    @Test
    void cutsAtANodesResultAndNotAtAStepOnTheWay() throws IOException {
        EditableModel source = EditableModel.withInput(1);
        source.node("root", "Rsqrt", "x");
        source.node("y", "Neg", "root");

        Model part = Model.read(source.write(folder)).cut(List.of(), List.of("root"));

        assertThat(Models.run(part.graph(), Map.of("x", Tensor.of(new float[] {4}, 1))))
                .containsEntry("root", Tensor.of(new float[] {0.5f}, 1));
    }

    @Test
    void readsAChainOfThousandsOfNodes() throws IOException {
        EditableModel source = EditableModel.withInput(1);
        for (int i = 0; i <= 5000; i++) {
            source.node("n" + i, "Neg", i == 0 ? "x" : "n" + (i - 1));
        }

        assertThat(Model.read(source.write(folder)).graph().nodes()).hasSize(5001);
    }

    @Test
    void listsAllThatIsUnsupportedAtOnce() throws IOException {
        EditableModel source = EditableModel.withInput(1, 4, 4, 1);
        source.node("a", "Bincount", "x");
        EditableModel.withText(source.node("b", "MaxPool", "a"), "data_format", "NCHW_VECT_C");
        source.node("c", "Cast", "b").withObject("/attr/DstT").put("type", "DT_STRING");
        source.node("d", "PartitionedCall", "c").withObject("/attr/f/func").put("name", "f");
        function(source, "f", "IRFFT", "");

        expectRefusal(
                source.write(folder),
                "Bincount (node 'a')",
                "MaxPool with data_format 'NCHW_VECT_C' (node 'b')",
                "Cast of type DT_STRING (node 'c')",
                "IRFFT (node 'first')");
    }

    @Test
    void namesTheNodeWhoseInputsDoNotFit() throws IOException {
        EditableModel source = EditableModel.withInput(2, 3);
        source.node("product", "MatMul", "x", "x");

        expectRefusal(source.write(folder), "MatMul node 'product'");
    }

    @Test
    void refusesAnAxisThatIsComputed() throws IOException {
        EditableModel source = EditableModel.withInput(2);
        source.node("total", "Sum", "x", "x");

        expectRefusal(source.write(folder), "Sum with an input 1 that is not constant (node 'total')");
    }

    @Test
    void listsRefusalsThatDependOnInputsWithTheOthersAndBehindThem() throws IOException {
        EditableModel source = EditableModel.withInput(1, 4, 4, 1);
        String zero = source.constant("zero", Tensor.of(new long[] {0}));
        source.node("a", "Sum", "x", "x");
        source.node("b", "Bincount", "a");
        source.node("c", "Transpose", "b", "x");
        source.node("d", "MaxPool", "c")
                .withArray("/attr/strides/list/i")
                .add(2)
                .add(1)
                .add(1)
                .add(1);
        source.node("e", "Neg", "x");
        source.node("f", "ConcatV2", "d", "e:1", "x");
        source.node("supported", "Mean", "f", zero);
        source.node("rank", "Rank", "f");
        source.node("constantIfAllElseWereSupported", "ExpandDims", "x", "rank");
        source.node("g", "Add", "x", "e:1");

        assertThatThrownBy(() -> Model.read(source.write(folder)))
                .hasMessageEndingWith("not supported: Bincount (node 'b'), "
                        + "ConcatV2 with an input 2 that is not constant (node 'f'), "
                        + "MaxPool with 'strides' across the batch or the channels (node 'd'), "
                        + "Neg with its output 1 in use (node 'e'), "
                        + "Sum with an input 1 that is not constant (node 'a'), "
                        + "Transpose with an input 1 that is not constant (node 'c')");
    }

    @ParameterizedTest
    @ValueSource(strings = {LOOP, "a recurrent layer", "Switch and Merge on a condition that is true"})
    void anUnknownOperatorAnywhereInControlFlowIsTheOnlyThingListed(String name) throws IOException {
        EditableModel source = EditableModel.named(name);
        int refusals = 0;
        for (JsonNode node : source.model().findParents("op")) {
            String op = node.get("op").asText();
            if (op.matches("Add|AddV2|Mul|Less|Neg|Tanh|MatMul|TensorArrayReadV3|TensorListGetItem")) {
                ((ObjectNode) node).put("op", "Wobble");
                assertThatThrownBy(() -> Model.read(source.write(folder)))
                        .hasMessageEndingWith(": not supported: Wobble (node '"
                                + node.get("name").asText() + "')");
                ((ObjectNode) node).put("op", op);
                refusals++;
            }
        }
        assertThat(refusals).isPositive();
    }

    @Test
    void listsTheRefusalsOfBothBranchesOfACondition() throws IOException {
        EditableModel source = EditableModel.withInput();
        ObjectNode choice = source.node("y", "If", "x", "x");
        for (List<String> branch : List.of(List.of("then_branch", "Max"), List.of("else_branch", "Min"))) {
            choice.withObject("/attr/" + branch.get(0) + "/func").put("name", branch.get(1));
            function(source, branch.get(1), branch.get(1), "");
        }
        // Each node takes the function's argument as its axes too.
        source.model().at("/modelTopology/library").findValues("input").forEach(inputs -> ((ArrayNode) inputs)
                .add("argument"));

        expectRefusal(source.write(folder), "Max with an input 1 that is not", "Min with an input 1 that is not");
    }

    @Test
    void refusesACycle() throws IOException {
        EditableModel source = EditableModel.withInput(2);
        source.node("a", "Add", "x", "b");
        source.node("b", "Neg", "a");

        expectRefusal(source.write(folder), "cycle");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            {"modelTopology": {"model_config": {}}}      | layers model
            {"modelTopology": {"class_name": "Model"}}   | --output_format=tfjs_graph_model
            [{"paths": [], "weights": []}]               | manifest of weights with no graph
            {"weightsManifest": []}                      | manifest of weights with no graph
            {"name": "a package"}                        | not a TensorFlow.js graph model
            {"modelTopology": {"node": [                 | damaged or cut off
            {"modelTopology": {"node": 7}}               | has a value of the wrong kind
            """)
    void saysWhatAnotherJsonFileIs(String text, String message) throws IOException {
        expectRefusal(Files.writeString(folder.resolve("model.json"), text), message);
    }

    @Test
    void namesEveryMissingShard() throws IOException {
        Path file = EditableModel.named(NETWORK).write(folder);
        Files.delete(folder.resolve("shard0.bin"));
        Files.delete(folder.resolve("shard2.bin"));

        expectRefusal(file, "missing: 'shard0.bin', 'shard2.bin'");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "1024 1000 1024 100| 'part1' is cut off",
                "1024 1024 1024 96| 'part3' is cut off",
                "1024 1024 1024 200| 'part3' is cut off, or belongs to another model",
                "1024 100 1024 1024| are swapped"
            })
    void namesTheShardOfTheWrongSize(String sizes, String message) throws IOException {
        EditableModel source = EditableModel.withInput(793);
        source.node("y", "Add", "x", source.constant("w", Tensor.of(new float[793], 793)));
        ArrayNode paths = source.model().withArray("/weightsManifest/0/paths").removeAll();
        for (String size : sizes.split(" ", -1)) {
            Files.write(folder.resolve("part" + paths.size()), new byte[Integer.parseInt(size)]);
            paths.add("part" + paths.size());
        }

        expectRefusal(source.write(folder), message);
    }

    @ParameterizedTest
    @CsvSource({"version https://git-lfs.github.com/spec/v1, Git LFS pointer", "<!DOCTYPE html>, HTML page"})
    void namesWhatWasSavedInAShardsPlace(String contents, String message) throws IOException {
        Path file = EditableModel.named(NETWORK).write(folder);
        Files.writeString(folder.resolve("shard1.bin"), contents);

        expectRefusal(file, "shard1.bin", message);
    }

    @ParameterizedTest
    @CsvSource({"../shard0.bin, outside the model's folder", "./shard0.bin, twice"})
    void refusesAShardsPath(String path, String message) throws IOException {
        EditableModel source = EditableModel.named(NETWORK);
        source.model().withArray("/weightsManifest/0/paths").add(path);

        expectRefusal(source.write(folder), message);
    }

    @Test
    void skipsStringsAmongTheWeights() throws IOException {
        EditableModel source = EditableModel.named(NETWORK);
        source.model().withArray("/weightsManifest/0/paths").insert(0, "text");
        source.model()
                .withArray("/weightsManifest/0/weights")
                .insertObject(0)
                .put("name", "message")
                .put("dtype", "string")
                .putArray("shape")
                .add(2);
        Files.write(folder.resolve("text"), "\2\0\0\0no\3\0\0\0yes".getBytes(UTF_8));

        expectAnswers(source, source.write(folder));
    }

    @Test
    void refusesAHugeWeight() throws IOException {
        EditableModel source = EditableModel.named(NETWORK);
        source.model()
                .withArray("/weightsManifest/0/weights/0/shape")
                .add(1 << 20)
                .add(1 << 20);

        expectRefusal(source.write(folder), "limit");
    }

    @Test
    void refusesAHugeConstantThatTheGraphWouldCompute() throws IOException {
        EditableModel source = EditableModel.withInput(1);
        String shape = source.constant("shape", Tensor.of(new long[] {20_000, 20_000}, 2));
        source.node("huge", "Fill", shape, source.constant("one", Tensor.of(new float[] {1})));

        expectRefusal(source.write(folder), "Fill node 'huge'", "limit");
    }

    @Test
    void refusesDeeplyNestedJson() throws IOException {
        expectRefusal(Files.writeString(folder.resolve("model.json"), "[".repeat(100_000)), "nesting depth");
    }

    @Test
    void refusesAFunctionThatCallsItself() throws IOException {
        EditableModel source = EditableModel.withInput(1);
        source.node("y", "PartitionedCall", "x").withObject("/attr/f/func").put("name", "f");
        function(source, "f", "PartitionedCall", "f");

        expectRefusal(source.write(folder), "nest deeper than the limit of 64");
    }

    @Test
    void refusesFunctionsThatExpandExponentially() throws IOException {
        EditableModel source = EditableModel.withInput(1);
        source.node("y", "PartitionedCall", "x").withObject("/attr/f/func").put("name", "f40");
        function(source, "f0", "Neg", "");
        for (int i = 1; i <= 40; i++) {
            function(source, "f" + i, "PartitionedCall", "f" + (i - 1));
        }

        expectRefusal(source.write(folder), "unfolds past the limit");
    }

    @ParameterizedTest
    @ValueSource(strings = {NETWORK, LOOP, "a recurrent layer", "Switch and Merge on a condition that is true"})
    void damagedJsonGivesAModelOrARefusal(String name) throws IOException {
        Path file = EditableModel.named(name).write(folder);

        Damage.expectModelOrRefusal(file, file, 40);
    }

    @Test
    void damagedWeightsAndBinaryGraphsGiveAModelOrARefusal() throws IOException {
        writeBinary(EditableModel.named(LOOP));

        for (String name : List.of("tensorflowjs_model.pb", "weights_manifest.json", "shard0.bin")) {
            Damage.expectModelOrRefusal(folder, folder.resolve(name), 30);
        }
    }

    /** Adds a function that applies an operator twice. */
    private static void function(EditableModel source, String name, String op, String callee) {
        ObjectNode function =
                source.model().withArray("/modelTopology/library/function").addObject();
        function.withObject("/signature").put("name", name);
        function.withArray("/signature/inputArg").addObject().put("name", "argument");
        function.withArray("/signature/outputArg").addObject().put("name", "result");
        function.withObject("/ret").put("result", "second:output:0");
        for (List<String> step : List.of(List.of("first", "argument"), List.of("second", "first:output:0"))) {
            ObjectNode node = function.withArray("/nodeDef")
                    .addObject()
                    .put("name", step.get(0))
                    .put("op", op);
            node.putArray("input").add(step.get(1));
            if (!callee.isEmpty()) {
                node.withObject("/attr/f/func").put("name", callee);
            }
        }
    }

    private void writeBinary(EditableModel source) throws IOException {
        Files.delete(source.write(folder));
        Wire.GraphDef graph = ProtoJson.merge(source.model().get("modelTopology"), Wire.GraphDef.newBuilder())
                .build();
        Files.write(folder.resolve("tensorflowjs_model.pb"), graph.toByteArray());
        Files.writeString(
                folder.resolve("weights_manifest.json"),
                source.model().get("weightsManifest").toString());
    }

    private static void expectAnswers(EditableModel source, Path model) {
        Map<String, Tensor> actual = Models.run(Model.read(model).graph(), source.inputs());

        assertThat(source.outputs()).allSatisfy((name, answer) -> assertThat(Models.error(answer, actual.get(name)))
                .isLessThan(1e-5));
    }

    private static void expectRefusal(Path model, String... parts) {
        assertThatThrownBy(() -> Model.read(model))
                .isInstanceOf(ModelException.class)
                .hasMessageContainingAll(parts);
    }
}

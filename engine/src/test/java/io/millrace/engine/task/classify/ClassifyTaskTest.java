package io.millrace.engine.task.classify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.millrace.engine.Model;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.task.pose.HeadPoseTask;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Detectors;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.Pictures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassifyTaskTest {
    private static final Map<String, String> ULTRALYTICS = Map.of("task", "classify");
    private static final String LABELS = "\"id2label\": {\"2\": \"blue\", \"0\": \"red, crimson\", \"1\": \"green\"}";

    /** Red in a wide frame, blue within that, and green in the middle 16 x 16. */
    private static final byte[] FRAMED = Pictures.png(64, 48, (x, y) -> {
        double ring = Math.max(Math.abs(x - 31.5), Math.abs(y - 23.5));
        return ring < 8 ? 0x00ff00 : ring < 16 ? 0x0000ff : 0xff0000;
    });

    @TempDir
    Path folder;

    @Test
    void appliesSoftmaxOnlyWhereTheGraphHasNone() {
        float[] logits = {0, (float) Math.log(3)};
        GraphBuilder graph = Pictures.answering(Map.of(), 1, 3, 8, 8);
        graph.output(graph.add("Softmax", graph.constant(Tensor.of(logits, 1, 2))), TensorSpec.unknown("y"));

        for (Model model :
                List.of(constant(logits), constant(0.25f, 0.75f), Models.of(graph.build(), ULTRALYTICS, List.of()))) {
            assertThat(scores(ClassifyTask.builder(), model)).containsExactly(new double[] {0.25, 0.75}, within(1e-6));
        }
    }

    @Test
    void leavesAQuantisedSigmoidAlone() {
        GraphBuilder graph = Pictures.answering(Map.of(), 1, 3, 8, 8);
        String step = graph.constant(Tensor.of(new float[] {1 / 256f}));
        String zero = graph.constant(Tensor.zeros(DataType.UINT8));
        String logits = graph.constant(Tensor.zeros(DataType.UINT8, 1, 3));
        String halves = graph.add("com.microsoft:QLinearSigmoid", logits, step, zero, step, zero);
        graph.output(graph.add("DequantizeLinear", halves, step, zero), TensorSpec.of("y", DataType.FLOAT32, 1, 3));

        assertThat(scores(ClassifyTask.builder(), Models.of(graph.build(), ULTRALYTICS, List.of())))
                .containsExactly(new double[] {0.5, 0.5, 0.5}, within(1e-6));
    }

    @Test
    void givesTheBestClassesFirstWithTheirLabels() {
        ClassifyTask task =
                ClassifyTask.builder().top(2).labels(List.of("a", "b", "c")).build();

        assertThat(Pictures.predict(task, constant(0.125f, 0.375f, 0.5f), FRAMED)
                        .classes())
                .containsExactly(new Classification("c", 2, 0.5), new Classification("b", 1, 0.375));
        assertThatThrownBy(() -> Pictures.predict(task, constant(0, 1), FRAMED))
                .hasMessageContainingAll("2 classes", "3 labels");
    }

    @Test
    void readsTheNamedOneOfSeveralOutputsAndLeavesSigmoidsAlone() {
        GraphBuilder graph =
                Pictures.answering(Map.of("colour", Tensor.zeros(DataType.FLOAT32, 1, 7, 1, 1)), 1, 3, 8, 8);
        graph.output(graph.add("Sigmoid", graph.add("GlobalAveragePool", "picture")), TensorSpec.unknown("flags"));
        Model model = Models.of(graph.build());

        assertThatThrownBy(() -> scores(ClassifyTask.builder().family("intel"), model))
                .hasMessageContainingAll("classify.output", "colour", "flags");
        Classifications found = Pictures.predict(
                ClassifyTask.builder().family("intel").output("flags").build(),
                model,
                Pictures.png(4, 4, (x, y) -> 0x0000ff));
        assertThat(found.classes())
                .extracting(Classification::classId, Classification::score)
                .containsExactly(tuple(0, 1.0), tuple(1, 0.5), tuple(2, 0.5));
    }

    @Test
    void doesNotGuessHowAModelWantsItsPixels() {
        assertThatThrownBy(() -> scores(ClassifyTask.builder(), Models.of(meanColour())))
                .hasMessageContainingAll("`family`", "imagenet");
    }

    @Test
    void takesLabelsAndPixelsFromTransformersFilesAlsoAboveAnOnnxFolder() throws IOException {
        Files.writeString(
                folder.resolve("config.json"), "{\"architectures\": [\"XForImageClassification\"], " + LABELS + "}");
        Files.writeString(
                folder.resolve("preprocessor_config.json"),
                """
                {"size": {"shortest_edge": 48}, "crop_size": {"height": 16, "width": 16}, "do_center_crop": true,
                 "do_normalize": true, "image_mean": [0.5, 0.5, 0.5], "image_std": [0.5, 0.25, 0.5], "resample": 3}""");

        for (String file : List.of("model.onnx", "onnx/model.onnx")) {
            Model model = Model.read(Models.write(meanColour(), folder.resolve(file)));

            assertThat(model.labels()).containsExactly("red, crimson", "green", "blue");
            assertThat(scores(ClassifyTask.builder(), model)).containsExactly(softmax(-1, 2, -1), within(1e-6));
        }
        assertThat(Model.read(folder).labels()).hasSize(3);
    }

    @Test
    void takesTheCropFromTimmsFile() throws IOException {
        Files.writeString(
                folder.resolve("config.json"),
                """
                {"pretrained_cfg": {"input_size": [3, 16, 16], "interpolation": "bilinear", "crop_pct": 0.33,
                 "mean": [0, 0, 1], "std": [1, 0.5, 1]}}""");
        Model model = Model.read(Models.write(meanColour(), folder.resolve("model.onnx")));

        assertThat(scores(ClassifyTask.builder(), model)).containsExactly(softmax(0, 2, -1), within(1e-6));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    timm | {"pretrained_cfg": {}, "num_classes": 0, "num_features": 3} | features
                    transformers | {"id2label": ["a", "b", "c"], "problem_type": "regression"} | regression
                    """)
    void refusesWhatItsConfigurationShowsToBeNoClassifier(String family, String config, String reason)
            throws IOException {
        Files.writeString(folder.resolve("config.json"), config);
        Files.writeString(folder.resolve("preprocessor_config.json"), "{}");
        Model model = Model.read(Models.write(meanColour(), folder.resolve("model.onnx")));

        assertThatThrownBy(() -> scores(ClassifyTask.builder().family(family), model))
                .hasMessageContaining(reason);
    }

    @Test
    void refusesAnIntelMeasurement() {
        Model age = Detectors.model(Map.of("age", Tensor.of(new float[] {0.31f}, 1, 1, 1, 1)), Map.of());

        assertThatThrownBy(() -> scores(ClassifyTask.builder().family("intel"), age))
                .hasMessageContaining("measurement");
    }

    @Test
    void anotherProgramsConfigurationLeavesTheModelAlone() throws IOException {
        Path file = Models.write(meanColour(), folder.resolve("model.onnx"));
        String id = Model.read(file).id();
        Files.writeString(folder.resolve("config.json"), "not even JSON");

        assertThat(Model.read(file).id()).isEqualTo(id);
    }

    @Test
    void aClassifierOfSixClassesIsNoHeadPoseModel() {
        Graph graph = Pictures.answering(Map.of("y", Tensor.zeros(DataType.FLOAT32, 1, 6)), 1, 3, 224, 224)
                .build();

        assertThat(HeadPoseTask.familyOf(Models.of(graph, ULTRALYTICS, List.of())))
                .isEmpty();
    }

    /** Its logits are the means of the input's channels. */
    private static Graph meanColour() {
        GraphBuilder graph = Pictures.answering(Map.of(), 1, 3, 16, 16);
        graph.output(graph.add("Flatten", graph.add("GlobalAveragePool", "picture")), TensorSpec.unknown("logits"));
        return graph.build();
    }

    private static Model constant(float... values) {
        return Detectors.model(Map.of("y", Tensor.of(values, 1, values.length)), ULTRALYTICS);
    }

    private static double[] softmax(double... logits) {
        double sum = Arrays.stream(logits).map(Math::exp).sum();
        return Arrays.stream(logits).map(logit -> Math.exp(logit) / sum).toArray();
    }

    /** In the order of the classes. */
    private static double[] scores(ClassifyTask.Builder task, Model model) {
        return Pictures.predict(task.build(), model, FRAMED).classes().stream()
                .sorted(Comparator.comparingInt(Classification::classId))
                .mapToDouble(Classification::score)
                .toArray();
    }
}

package io.millrace.engine.task.detect;

import static io.millrace.engine.testing.Detectors.CELLS;
import static io.millrace.engine.testing.Detectors.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Placement;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Detectors;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.Pictures;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Models that look alike from their outputs' ranks are read rightly or refused. The picture is 128 x 64. */
class RecognitionTest {
    private static final float LOG_2 = (float) Math.log(2);

    @Test
    void readsYoloV5sTensorFlowExportByItsWholeNumberCount() {
        Map<String, Tensor> outputs = Map.of(
                "Identity", rows(2, new float[] {0.25f, 0.375f, 0.5f, 0.5f}),
                "Identity_1", Tensor.of(new float[] {0.75f, -1}, 1, 2),
                "Identity_2", Tensor.of(new float[] {5, -1}, 1, 2),
                "Identity_3", Tensor.of(new long[] {1}, 1).cast(DataType.INT32));
        Model model = Models.of(Pictures.answering(outputs, 1, 64, 64, 3).build());

        assertThat(detect(model)).containsExactly(new Detection("5", 5, 0.75, new Box(32, 16, 64, 32)));
        assertThatThrownBy(() -> detect(DetectTask.builder().family("ssd"), model))
                .hasMessageContaining("recognised as 'yolo'");
    }

    @Test
    void refusesAnSsdWhoseClassesAreNotWholeNumbers() {
        Map<String, Tensor> swapped = Map.of(
                "Identity", rows(1, new float[] {0, 0, 1, 1}),
                "Identity_1", Tensor.of(new float[] {0.5f}, 1, 1),
                "Identity_2", Tensor.of(new float[] {1}, 1, 1),
                "Identity_3", Tensor.of(new float[] {1}, 1));
        Model model = Models.of(Pictures.answering(swapped, 1, 64, 64, 3).build());

        assertThat(DetectTask.familyOf(model)).isEmpty();
        assertThatThrownBy(() -> detect(DetectTask.builder().family("ssd"), model))
                .isInstanceOf(ModelException.class)
                .hasMessageContainingAll("a class's number", "no known family");
    }

    @Test
    void refusesLandmarksWhereClassScoresShouldBe() {
        Model face = model(rows(3 * CELLS, new float[] {32, 32, 16, 8, 0.01f, 27, 25, 37, 25, 1}));

        assertThatThrownBy(() -> detect(DetectTask.builder().family("yolo"), face))
                .isInstanceOf(ModelException.class)
                .hasMessageContainingAll("37.0", "no known family");
    }

    @Test
    void refusesANegativeValueBesideTheBestScore() {
        Model inRows = model(rows(3 * CELLS, new float[] {32, 32, 16, 8, 0.75f, -0.5f, 0.25f, 1}));
        Model inColumns = model(Detectors.columns(new float[] {32, 32, 16, 8, 0.75f, -0.5f}));

        assertThatThrownBy(() -> detect(inRows))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("-0.5");
        assertThatThrownBy(() -> detect(inColumns))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("-0.5");
    }

    @Test
    void refusesOffsetsWhereSizesShouldBe() {
        Model model = model(rows(
                3 * CELLS,
                new float[] {0.25f, 0.5f, 0.5f, 0.75f, 0.75f, 1, 0},
                new float[] {0.5f, 0.25f, -0.5f, 0.25f, 0.01f, 1, 0},
                new float[] {0.5f, 0.25f, 0.5f, -1, 0.01f, 1, 0}));

        assertThatThrownBy(() -> detect(model)).hasMessageContainingAll("not decoded", "no known family");
    }

    @Test
    void doesNotTakeDarknetsYoloForAnSsd() {
        Map<String, Tensor> outputs = Map.of(
                "boxes", rows(1, new float[] {0, 0.25f, 0.5f, 1}).reshape(1, 1, 1, 4),
                "confs", rows(1, new float[] {0, 0.75f}));

        assertThatThrownBy(() -> detect(Detectors.model(outputs, Map.of()))).hasMessageContaining("no known family");
    }

    @Test
    void skipsTheBackgroundsColumnOfAnSsd() {
        float[][] scores = new float[200][];
        Arrays.fill(scores, new float[] {1, 0, 0});
        scores[0] = new float[] {0.25f, 0, 0.75f};
        Map<String, Tensor> outputs = Map.of(
                "scores", rows(200, scores),
                "boxes", rows(200, new float[] {0, 0.25f, 0.5f, 1}).reshape(1, 200, 1, 4));
        Model model = Models.of(Pictures.answering(outputs, 1, 64, 64, 3).build());

        assertThat(detect(DetectTask.builder().labels(List.of("cat", "dog")), model))
                .containsExactly(new Detection("dog", 2, 0.75, new Box(32, 0, 128, 32)));
    }

    @Test
    void refusesLogitsEvenWhereNonePassesTheThreshold() {
        float[] values = new float[6 * CELLS];
        Arrays.fill(values, -7);

        assertThatThrownBy(() -> detect(model(Tensor.of(values, 1, 6, CELLS))))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("-7.0");
    }

    @Test
    void refusesBoxesThatComeStraightFromAConvolution() {
        GraphBuilder graph = Pictures.answering(Map.of(), 1, 3, 64, 64);
        String map = graph.node("Conv", "picture", graph.constant(Tensor.zeros(DataType.FLOAT32, 21, 3, 1, 1)))
                .with("strides", new long[] {8, 8})
                .output();
        graph.output(graph.add("Reshape", graph.add("Sigmoid", map), graph.ints(1, 192, 7)), TensorSpec.unknown("y"));

        assertThatThrownBy(() -> detect(DetectTask.builder().family("yolo"), Models.of(graph.build())))
                .hasMessageContainingAll("decoded boxes", "no known family");
    }

    @Test
    void refusesPixelsWhereFractionsShouldBe() {
        Model model = model(rows(1, new float[] {0, 1, 0.9f, 10, 10, 50, 50}).reshape(1, 1, 1, 7));

        assertThatThrownBy(() -> detect(model)).hasMessageContaining("far outside");
    }

    @Test
    void aScoreAboveOneFailsItsRecord() {
        GraphBuilder graph = Pictures.answering(Map.of(), 1, 3, 64, 64);
        String white = graph.cast(
                graph.add(
                        "Greater",
                        graph.node("ReduceMin", "picture").with("keepdims", 0).output(),
                        graph.scalar(0.9)),
                DataType.FLOAT32);
        String output = graph.constant(Detectors.columns(new float[] {32, 32, 16, 8, 3}));
        graph.output(graph.add("Mul", output, white), TensorSpec.unknown("y"));

        try (Predictor<Detections> detector =
                Predictor.open(DetectTask.builder().build(), Models.of(graph.build()))) {
            assertThatThrownBy(() -> detector.predict(Pictures.png(64, 64, (x, y) -> 0xffffff)))
                    .isInstanceOf(RecordException.class)
                    .hasMessageContaining("3.0");
        }
    }

    @Test
    void yoloV5SuppressesAtItsMakersOverlap() {
        // Their IoU is 0.6.
        Model model = model(
                rows(3 * CELLS, new float[] {30, 32, 20, 8, 0.75f, 1, 0}, new float[] {35, 32, 20, 8, 0.5f, 1, 0}));

        assertThat(detect(model)).hasSize(1);
        assertThat(detect(DetectTask.builder().iou(0.7), model)).hasSize(2);
    }

    @Test
    void decodesUltraFacesOffsetsFromItsPriors() {
        // The first prior at stride 32 in the fifth cell of the third row: 64 pixels, around (4.5 / 10, 2.5 / 8).
        int prior = 40 * 30 * 3 + 20 * 15 * 2 + 2 * (2 * 10 + 4);
        float[] scores = new float[4420 * 2];
        float[] offsets = new float[4420 * 4];
        scores[2 * prior + 1] = 0.875f;
        System.arraycopy(new float[] {2.5f, 0, 5 * LOG_2, 0}, 0, offsets, 4 * prior, 4);
        Map<String, Tensor> outputs =
                Map.of("scores", Tensor.of(scores, 1, 4420, 2), "boxes", Tensor.of(offsets, 1, 4420, 4));
        Model model = Models.of(Pictures.answering(outputs, 1, 3, 240, 320).build());

        Detections found = Pictures.predict(DetectTask.builder().build(), model, Pictures.black(320, 240));

        assertNear(found.detections(), new Detection("face", 1, 0.875, Box.around(144 + 16, 75, 128, 64)));
    }

    @Test
    void decodesYoloXByItsGridAndPadsItAtTheBottom() {
        float[][] cells = new float[64 + 6][7];
        cells[64 + 5] = new float[] {0.5f, -0.25f, LOG_2, 0, 0.75f, 0, 1};
        Model model = model(rows(CELLS, cells));

        assertThat(DetectTask.familyOf(model)).contains("yolox");
        assertNear(detect(model), new Detection("1", 1, 0.75, Box.around(48, 24, 64, 32)));
        assertThatThrownBy(() -> detect(DetectTask.builder().family("yolo").labels(List.of("a", "b")), model))
                .hasMessageContaining("recognised as 'yolox'");
    }

    @Test
    void aDecodedBoxForEachCellCouldBeYoloXsOrAnothers() {
        Model model = model(rows(CELLS, new float[] {24, 12, 32, 16, 0.75f, 0, 1}));

        assertThatThrownBy(() -> detect(model)).hasMessageContainingAll("no known family", "yolo, yolox");
        assertNear(
                detect(DetectTask.builder().family("yolox"), model),
                new Detection("1", 1, 0.75, Box.around(48, 24, 64, 32)));
    }

    @Test
    void givesADetrItsTargetSizeAsWidthAndHeight() {
        GraphBuilder graph = Pictures.answering(
                Map.of("labels", Tensor.of(new long[] {3}, 1, 1), "scores", Tensor.of(new float[] {0.75f}, 1, 1)),
                1,
                3,
                32,
                64);
        String size =
                graph.cast(graph.input(TensorSpec.of("orig_target_sizes", DataType.INT64, 1, 2)), DataType.FLOAT32);
        String fractions = graph.constant(rows(1, new float[] {0.25f, 0.5f, 0.5f, 1}));
        graph.output(
                graph.add("Mul", fractions, graph.add("Tile", size, graph.ints(1, 2))), TensorSpec.unknown("boxes"));

        assertThat(detect(Models.of(graph.build())))
                .containsExactly(new Detection("3", 3, 0.75, new Box(32, 32, 64, 64)));
    }

    @ParameterizedTest
    @CsvSource({"logits, pred_boxes", "labels, dets"})
    void takesTheSigmoidOfADetrsLogitsAndSuppressesNothing(String logits, String boxes) {
        float[] box = {0.5f, 0.5f, 0.25f, 0.5f};
        float[] threeToOne = {-9, (float) Math.log(3), -9, -9};
        Model model =
                Detectors.model(Map.of(logits, rows(2, threeToOne, threeToOne), boxes, rows(2, box, box)), Map.of());

        Detection expected = new Detection("1", 1, 0.75, new Box(48, 16, 80, 48));
        assertNear(detect(model), expected, expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    needs its preprocessor_config.json | ''
                    max_height | {"size": {"max_height": 480, "max_width": 480}}
                    pad_size | {"size": {"shortest_edge": 480}, "pad_size": {"height": 800, "width": 800}}
                    """)
    void refusesADetrWhosePixelsItCannotMake(String cause, String processor) {
        Model model = Detectors.model(
                Map.of("logits", rows(1, new float[4]), "pred_boxes", rows(1, new float[4])),
                Map.of("config.json", "{\"model_type\": \"conditional_detr\"}", "preprocessor_config.json", processor));

        assertThatThrownBy(() -> detect(model))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void takesTheSoftmaxWhereTheLastClassMeansNoObject() {
        float[] nothing = {0, 0, 9};
        Model model = Detectors.model(
                Map.of(
                        "logits", rows(3, new float[] {0, (float) Math.log(6), 0}, nothing, nothing),
                        "pred_boxes", rows(3, new float[] {0.5f, 0.5f, 0.25f, 0.5f})),
                Map.of(),
                "cat",
                "dog");

        assertNear(detect(model), new Detection("dog", 1, 0.75, new Box(48, 16, 80, 48)));
    }

    @Test
    void stretchesThePictureForUltralyticsRtDetrInBothItsLayouts() {
        Detection expected = new Detection("dog", 1, 0.75, new Box(48, 16, 80, 48));
        Tensor scores = rows(300, new float[] {0.5f, 0.5f, 0.25f, 0.5f, 0, 0.75f, 0});
        Tensor ready = rows(300, new float[] {0.5f, 0.5f, 0.25f, 0.5f, 0.75f, 1});

        assertNear(
                detect(Detectors.model(Map.of("y", scores), Map.of("task", "detect"), "cat", "dog", "fish")), expected);
        assertNear(
                detect(Detectors.model(Map.of("y", ready), Map.of("head", "RTDETRDecoder"), "cat", "dog")), expected);
    }

    @ParameterizedTest
    @CsvSource({"81, 17, dog", "91, 18, dog"})
    void anSsdsOwnClassCountDecidesHowCocoIsNumbered(int columns, float classId, String label) {
        Map<String, Tensor> outputs = Map.of(
                "detection_boxes", rows(1, new float[] {0, 0, 1, 1}),
                "detection_classes", Tensor.of(new float[] {classId}, 1, 1),
                "detection_scores", Tensor.of(new float[] {0.75f}, 1, 1),
                "detection_multiclass_scores", Tensor.zeros(DataType.FLOAT32, 1, 1, columns),
                "num_detections", Tensor.of(new float[] {1}, 1));

        assertThat(detect(DetectTask.builder().cocoLabels(), Detectors.model(outputs, Map.of())))
                .extracting(Detection::label)
                .containsExactly(label);
    }

    @ParameterizedTest
    @CsvSource({"81, 17", "91, 18"})
    void soDoesThatOfADetectionOutputLayer(int classes, int dog, @TempDir Path folder) throws IOException {
        Model model = Model.read(DetectionOutputFile.write(folder, classes, dog));

        assertThat(detect(DetectTask.builder().cocoLabels(), model))
                .extracting(Detection::label)
                .containsExactly("dog");
        assertThatThrownBy(() -> detect(DetectTask.builder().labels(List.of("cat", "dog")), model))
                .hasMessageContaining((classes - 1) + " classes");
    }

    /** Rows of score, class and corners. */
    private record ScoreFirst() implements DetectorFamily {
        @Override
        public String name() {
            return "score-first";
        }

        @Override
        public List<Candidate> decode(Map<String, Tensor> outputs, Placement input, double minScore) {
            float[] all = outputs.get("y").floats();
            return IntStream.iterate(0, at -> at < all.length, at -> at + 6)
                    .mapToObj(at -> new Candidate(
                            (int) all[at + 1], all[at], new Box(all[at + 2], all[at + 3], all[at + 4], all[at + 5])))
                    .toList();
        }
    }

    @Test
    void aUsersFamilyGetsTheLetterboxSuppressionLabelsAndChecks() {
        DetectTask.Builder task = DetectTask.builder().family(new ScoreFirst()).labels(List.of("cat", "dog"));
        Tensor output = rows(3, new float[] {0.5f, 1, 25, 28, 40, 36}, new float[] {0.75f, 1, 24, 28, 40, 36});

        assertThat(detect(task, model(output))).containsExactly(new Detection("dog", 1, 0.75, new Box(48, 24, 80, 40)));
        assertThatThrownBy(() -> detect(task, model(rows(1, new float[] {5, 1, 0, 0, 9, 9}))))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("'score-first'");
    }

    private static void assertNear(List<Detection> found, Detection... expected) {
        assertThat(found)
                .usingRecursiveComparison()
                .withEqualsForType((a, b) -> Math.abs(a - b) < 1e-4, Double.class)
                .isEqualTo(List.of(expected));
    }

    private static Model model(Tensor output) {
        return Detectors.model(Map.of("y", output), Map.of());
    }

    private static List<Detection> detect(Model model) {
        return detect(DetectTask.builder(), model);
    }

    private static List<Detection> detect(DetectTask.Builder task, Model model) {
        return Pictures.predict(task.build(), model, Pictures.black(128, 64)).detections();
    }
}

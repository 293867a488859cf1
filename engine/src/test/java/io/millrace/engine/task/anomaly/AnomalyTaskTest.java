package io.millrace.engine.task.anomaly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.Task;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each model's map is its input's red channel, so that every answer follows from the picture by arithmetic. */
class AnomalyTaskTest {
    private static final AnomalyTask TASK = AnomalyTask.builder().build();
    private static final Box FLAW = new Box(40, 20, 56, 28);
    /** Black, and in the flaw a red of 0.8. A model that resizes it to 32 x 32 meets the flaw's edges exactly. */
    private static final byte[] FLAWED = picture(204, FLAW);

    private static final String THRESHOLDS = "\"image_threshold\": 0.6, \"pixel_threshold\": 0.4";
    private static final String RANGE = "\"min\": 0, \"max\": 2";
    private static final String RESIZE = "{\"__class_fullname__\": \"Resize\", \"height\": 32, \"width\": 32}";
    private static final String CROP = "{\"__class_fullname__\": \"CenterCrop\", \"height\": 16, \"width\": 24}";
    private static final String TO_FLOAT = "{\"__class_fullname__\": \"ToFloat\", \"max_value\": 255}";

    @TempDir
    Path folder;

    @Test
    void anExportThatRecordsNoTransformTakesImageNetStatistics() throws IOException {
        Anomaly found = predict(TASK, withFile(bare(32, 32), "meta_data.json", THRESHOLDS, RANGE), FLAWED);

        double raw = (0.8 - 0.485) / 0.229;
        assertFlaw(found, raw, (raw - 0.6) / 2 + 0.5, (raw - 0.4) / 2 + 0.5);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void theModelSeesTheStoredPixelsAndTheRegionsAreUpright(int orientation) throws IOException {
        Picture stored = Picture.decode(FLAWED, Limits.DEFAULT);
        Picture upright = Picture.ofBgr(stored.toBgr(), stored.width(), stored.height(), orientation);
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String red = red(graph, graph.input(TensorSpec.of("input", DataType.FLOAT32, 1, 3, 32, 32)));
        // It looks only at the stored flaw's own pixels.
        float[] watched = new float[32 * 32];
        IntStream.range(10, 14).forEach(row -> Arrays.fill(watched, 32 * row + 10, 32 * row + 14, 1));
        graph.output(graph.add("Mul", red, graph.constant(Tensor.of(watched, 32, 32))), TensorSpec.unknown("output"));
        Model model = withFile(graph.build(), "meta_data.json", THRESHOLDS, RANGE);

        try (Predictor<Anomaly> predictor = Predictor.open(TASK, model)) {
            Anomaly found = predictor.predictPicture(upright);

            assertThat(List.of(found.width(), found.height())).containsExactly(upright.width(), upright.height());
            assertThat(found.regions()).hasSize(1);
            Picture region = upright.crop(found.regions().get(0).box());
            assertThat(region.width() * region.height()).isEqualTo(16 * 8);
            assertThat(List.of(region.rgb(0, 0), region.rgb(region.width() - 1, region.height() - 1)))
                    .containsOnly(204 << 16);
        }
    }

    @Test
    void aCropCanBeSetForAnExportThatDoesNotRecordIt() throws IOException {
        Model model = withFile(bare(16, 16), "meta_data.json", THRESHOLDS, RANGE);
        byte[] alsoInTheMargin = picture(204, FLAW, new Box(0, 0, 32, 16));

        Anomaly found = predict(AnomalyTask.builder().crop(0.5).build(), model, alsoInTheMargin);

        assertThat(found.regions()).extracting(Region::box).containsExactly(FLAW);
    }

    @Test
    void aDescribedCropIsAppliedAndUndoneForTheRegions() throws IOException {
        Model model = withFile(bare(24, 16), "metadata.json", THRESHOLDS, RANGE, transform(RESIZE, CROP, TO_FLOAT));

        assertFlaw(predict(TASK, model, picture(204, FLAW, new Box(0, 0, 128, 16))), 0.8, 0.6, 0.7);
    }

    @Test
    void describedStatisticsAreApplied() throws IOException {
        String normalize =
                """
                {"__class_fullname__": "albumentations.Normalize", "mean": [0.3, 0, 0], "std": [0.5, 1, 1]}""";
        Model model = withFile(bare(32, 32), "metadata.json", THRESHOLDS, RANGE, transform(RESIZE, normalize));

        assertFlaw(predict(TASK, model, FLAWED), 1, 0.7, 0.8);
    }

    @ParameterizedTest
    @ValueSource(strings = {"linear", "nearest"})
    void aCropInTheGraphIsUndoneForTheRegions(String resizeMode) throws IOException {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        graph.output(resizedAndCropped(graph, resizeMode), TensorSpec.unknown("output"));
        String ranges =
                """
                "pred_scores.min": 0, "pred_scores.max": 1, "anomaly_maps.min": 0, "anomaly_maps.max": 4""";
        Model model = withFile(graph.build(), "metadata.json", "\"task\": \"segmentation\"", THRESHOLDS, ranges);

        assertFlaw(predict(TASK, model, FLAWED), 0.8, 0.7, 0.6);
    }

    @Test
    void aGraphThatHoldsItsThresholdsAlsoGivesItsRawScore() {
        Model model = Models.of(postProcessed(true));

        assertFlaw(predict(TASK, model, FLAWED), 0.8, 0.6, 0.7);
        Anomaly faint = predict(TASK, model, picture(51, FLAW));
        assertThat(faint.anomalous()).isFalse();
        assertThat(faint.score()).isCloseTo(0.3, within(1e-5));
        assertThat(faint.regions()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"64, 100.5", "4096, 101"})
    void aGraphThatResizesIsGivenUnroundedPixelsUnlessThePictureIsHuge(int width, double red) {
        BufferedImage stripes = new BufferedImage(width, 1, BufferedImage.TYPE_INT_RGB);
        IntStream.range(0, width).forEach(x -> stripes.setRGB(x, 0, (100 + x % 2) << 16));

        Anomaly found = predict(TASK, Models.of(postProcessed(true)), new Drawing(Picture.of(stripes)).toPng());

        assertThat(found.rawScore() * 255).isCloseTo(red, within(1e-3));
    }

    @Test
    void aGraphThatWasNeverValidatedIsRefused() {
        assertThatThrownBy(() -> predict(TASK, Models.of(postProcessed(false)), FLAWED))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("no threshold");
    }

    @Test
    void thresholdsSurviveInAnEngineFile() throws IOException {
        Path engine = Files.createDirectory(folder.resolve("elsewhere")).resolve("model.millrace");
        withFile(bare(24, 16), "metadata.json", THRESHOLDS, RANGE, transform(RESIZE, CROP, TO_FLOAT))
                .save(engine);

        assertFlaw(predict(TASK, Model.read(engine), FLAWED), 0.8, 0.6, 0.7);
    }

    @Test
    void theThresholdItselfIsAnomalousAndScoresOneHalf() throws IOException {
        Model model = withFile(bare(32, 32), "metadata.json", "\"image_threshold\": 204", RANGE, transform(RESIZE));

        assertFlaw(predict(TASK, model, FLAWED), 204, 0.5, 0.5);
        assertThat(predict(TASK, model, picture(203, FLAW))).isEqualTo(new Anomaly(128, 64, false, 0, 203, List.of()));
    }

    @Test
    void patchesThatTouchAtACornerAreOneRegionAndTheWorstComesFirst() {
        float[] scores = {0.6f, 0, 0, 0.875f, 0, 0.75f, 0, 0, 0.6f, 0, 0, 0.5f};
        BitSet flagged = new BitSet();
        IntStream.range(0, scores.length).filter(i -> scores[i] > 0).forEach(flagged::set);

        List<Region> regions = new HeatMap(4, scores, flagged).regions(new Box(8, 0, 16, 3), new Box(0, 0, 15, 3));

        assertThat(regions)
                .containsExactly(
                        new Region(new Box(14, 0, 15, 1), 0.875),
                        new Region(new Box(8, 0, 12, 3), 0.75),
                        new Region(new Box(14, 2, 15, 3), 0.5));
    }

    @Test
    void aModelWithNoMapGivesAVerdictAndNoRegions() throws IOException {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        graph.output(worst(graph, resizedAndCropped(graph, "linear")), TensorSpec.unknown("output"));

        Anomaly found = predict(TASK, withFile(graph.build(), "metadata.json", THRESHOLDS, RANGE), FLAWED);

        assertThat(found.anomalous()).isTrue();
        assertThat(found.regions()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            "min": 0, "max": 2                              | no 'image_threshold'
            "min": 0, "max": 2, "image_threshold": Infinity | no 'image_threshold'
            "min": 0, "max": 2, "image_threshold": null     | no 'image_threshold'
            "min": 0, "max": 2, "image_threshold": "high"   | must be a number
            "image_threshold": 1                            | no 'min' and 'max'
            "min": 2, "max": 2, "image_threshold": 1        | must be greater
            """)
    void missingFiguresAreNeverGuessed(String fields, String reason) throws IOException {
        Model model = withFile(bare(32, 32), "metadata.json", fields);

        assertThatThrownBy(() -> predict(TASK, model, FLAWED))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void aTransformThatCannotBeFollowedIsRefused() throws IOException {
        String blur = "{\"__class_fullname__\": \"Blur\"}";
        Model unknown = withFile(bare(32, 32), "metadata.json", THRESHOLDS, RANGE, transform(RESIZE, blur));
        Model mismatched = withFile(bare(32, 32), "metadata.json", THRESHOLDS, RANGE, transform(RESIZE, CROP));

        assertThatThrownBy(() -> predict(TASK, unknown, FLAWED)).hasMessageContaining("'Blur'");
        assertThatThrownBy(() -> predict(TASK, mismatched, FLAWED)).hasMessageContaining("24 x 16");
    }

    @Test
    void theHeatMapLiesOverWhatTheModelSaw() {
        byte[] png = predict(TASK.heatMaps(), Models.of(postProcessed(true)), picture(204, new Box(72, 28, 104, 44)))
                .toPng();
        Picture drawn = Picture.decode(png, Limits.DEFAULT);

        // A score of 0.7 is (255, 153, 0) at an opacity of 0.6; one of 0.3 is (0, 255, 51) at 0.36.
        assertThat(new Color(drawn.rgb(88, 36))).isEqualTo(new Color(235, 92, 0));
        assertThat(new Color(drawn.rgb(30, 40))).isEqualTo(new Color(0, 92, 18));
        assertThat(drawn.rgb(8, 56)).as("nothing outside the crop").isZero();
    }

    private static void assertFlaw(Anomaly found, double rawScore, double score, double regionScore) {
        Anomaly expected = new Anomaly(128, 64, true, score, rawScore, List.of(new Region(FLAW, regionScore)));
        assertThat(found)
                .usingRecursiveComparison()
                .withEqualsForType((a, b) -> Math.abs(a - b) < 1e-5, Double.class)
                .isEqualTo(expected);
    }

    private static <R> R predict(Task<R> task, Model model, byte[] picture) {
        try (Predictor<R> predictor = Predictor.open(task, model)) {
            return predictor.predict(picture);
        }
    }

    private Model withFile(Graph graph, String name, String... fields) throws IOException {
        Files.writeString(folder.resolve(name), "{" + String.join(", ", fields) + "}");
        return Model.read(Models.write(graph, folder.resolve("model.onnx")));
    }

    private static String transform(String... steps) {
        return "\"transform\": {\"transform\": {\"transforms\": [" + String.join(", ", steps) + "]}}";
    }

    private static Graph bare(int width, int height) {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String input = graph.input(TensorSpec.of("input", DataType.FLOAT32, 1, 3, height, width));
        graph.output(red(graph, input), TensorSpec.unknown("output"));
        return graph.build();
    }

    /** The map of a picture of any size, resized to 32 x 32 and cropped to 24 x 16. */
    private static String resizedAndCropped(GraphBuilder graph, String resizeMode) {
        String input = graph.input(TensorSpec.of("input", DataType.FLOAT32, 1, 3, -1, -1));
        String resized = graph.node("Resize", input, "", "", graph.ints(1, 3, 32, 32))
                .with("mode", resizeMode)
                .output();
        String rows = graph.add("Slice", resized, graph.ints(8), graph.ints(24), graph.ints(2));
        return red(graph, graph.add("Slice", rows, graph.ints(4), graph.ints(28), graph.ints(3)));
    }

    /** As anomalib 2 exports it: a switch in the graph says whether validation has found a range. */
    private static Graph postProcessed(boolean validated) {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String map = resizedAndCropped(graph, "linear");
        judge(graph, worst(graph, map), 0.6, validated, "pred_score", "pred_label");
        judge(graph, map, 0.4, validated, "anomaly_map", "pred_mask");
        return graph.build();
    }

    private static void judge(
            GraphBuilder graph, String raw, double threshold, boolean validated, String score, String verdict) {
        String centred = graph.add("Div", graph.add("Sub", raw, graph.scalar(threshold)), graph.scalar(2));
        String clipped =
                graph.add("Clip", graph.add("Add", centred, graph.scalar(0.5)), graph.scalar(0), graph.scalar(1));
        String chosen = graph.add("Where", graph.scalar(DataType.BOOL, validated ? 1 : 0), clipped, raw);
        graph.output(chosen, TensorSpec.unknown(score));
        graph.output(graph.add("Greater", chosen, graph.scalar(0.5)), TensorSpec.unknown(verdict));
    }

    private static String red(GraphBuilder graph, String picture) {
        return graph.node("Gather", picture, graph.ints(0)).with("axis", 1).output();
    }

    private static String worst(GraphBuilder graph, String map) {
        return graph.node("ReduceMax", map).with("keepdims", 0).output();
    }

    private static byte[] picture(int red, Box... flaws) {
        BufferedImage image = new BufferedImage(128, 64, BufferedImage.TYPE_INT_RGB);
        Graphics2D pen = image.createGraphics();
        pen.setColor(new Color(red, 0, 0));
        for (Box flaw : flaws) {
            pen.fillRect((int) flaw.x1(), (int) flaw.y1(), (int) flaw.width(), (int) flaw.height());
        }
        return new Drawing(Picture.of(image)).toPng();
    }
}

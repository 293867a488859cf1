package io.millrace.engine.task.detect;

import static io.millrace.engine.testing.Detectors.CELLS;
import static io.millrace.engine.testing.Detectors.columns;
import static io.millrace.engine.testing.Detectors.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Layout;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.graph.Attribute;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.Pictures;
import java.awt.image.BufferedImage;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The models take 64 x 64, so the 128 x 64 picture is halved and lies 16 pixels from the input's top. */
class YoloTest {
    private static final List<String> PETS = List.of("cat", "dog", "fish");
    private static final Detection DOG = new Detection("dog", 1, 0.75, new Box(48, 24, 80, 40));
    private static final float[] DOG_ROW = {32, 32, 16, 8, 0.125f, 0.75f, 0};

    @Test
    void readsV8AndSuppressesWithinEachClass() {
        Tensor output = columns(
                new float[] {33, 32, 16, 8, 0, 0.625f, 0},
                DOG_ROW,
                new float[] {32, 32, 16, 8, 0.5f, 0, 0},
                new float[] {10, 30, 4, 4, 0, 0, 0.25f});

        assertThat(detect(model(output, PETS))).containsExactly(DOG, new Detection("cat", 0, 0.5, DOG.box()));
    }

    @Test
    void keepsTheModelsOwnNamesWhenTheyExtendCocos() {
        List<String> names = Stream.concat(
                        Coco.NAMES.stream(), IntStream.range(0, 10).mapToObj(i -> "own " + i))
                .toList();

        assertThat(ClassNames.of(Models.of(Models.scaling(1)), names, 0, 90).names())
                .isEqualTo(names);
    }

    @Test
    void neitherAVisionTransformerNorAnAudioEncoderIsRecognised() {
        for (long[] input : List.of(new long[] {1, 3, 224, 224}, new long[] {1, 80, 840})) {
            GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
            String mean = graph.node("ReduceMean", graph.input(TensorSpec.of("x", DataType.FLOAT32, input)))
                    .with("keepdims", 0)
                    .output();
            graph.output(
                    graph.add("Expand", mean, graph.ints(1, 197, input.length == 4 ? 768 : 840)),
                    TensorSpec.unknown("y"));

            assertThat(DetectTask.familyOf(Models.of(graph.build()))).isEmpty();
        }
    }

    @Test
    void signedBytePixelsAreCentredOnZero() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        graph.output(graph.input(TensorSpec.of("x", DataType.INT8, 1, 1, 1, 3)), TensorSpec.unknown("y"));
        BufferedImage pixel = new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB);
        pixel.setRGB(0, 0, 0xff8000);
        Preprocessing how = Preprocessing.of(1, 1, Fit.STRETCH, ChannelOrder.RGB)
                .forModel(Models.of(graph.build()), Preprocessing.Overrides.NONE.withLayout(Layout.NHWC));

        assertThat(how.apply(Picture.of(pixel)).tensor().longs()).containsExactly(127, 0, -128);
    }

    @Test
    void readsV8Transposed() {
        assertThat(detect(model(rows(CELLS, DOG_ROW), PETS))).containsExactly(DOG);
    }

    @Test
    void multipliesV5sScoresByItsObjectness() {
        Tensor output = rows(
                3 * CELLS, new float[] {32, 32, 16, 8, 0.75f, 0, 1, 0}, new float[] {9, 30, 4, 4, 0.4f, 0.5f, 0, 0});

        assertThat(detect(model(output, PETS))).containsExactly(DOG);
    }

    @Test
    void readsBoxesThatAreFractionsOfAChannelsLastInput() {
        Tensor output = columns(new float[] {0.5f, 0.5f, 0.25f, 0.125f, 0, 0.75f, 0});
        Graph graph =
                Pictures.answering(Map.of("output0", output), 1, 64, 64, 3).build();

        assertThat(detect(Models.of(graph, Map.of(), PETS))).containsExactly(DOG);
    }

    @Test
    void keepsReadyBoxesThatOverlap() {
        Tensor output = rows(300, new float[] {24, 28, 40, 36, 0.75f, 1}, new float[] {24, 28, 40, 36, 0.5f, 1});

        assertThat(detect(model(output, PETS))).containsExactly(DOG, new Detection("dog", 1, 0.5, DOG.box()));
    }

    @Test
    void tellsOneClassV5FromReadyBoxesByTheGridOrTheGraph() {
        Detection expected = new Detection("dog", 0, 0.75, DOG.box());
        Tensor ready = rows(300, new float[] {24, 28, 40, 36, 0.75f, 0});
        GraphBuilder selecting = Pictures.answering(Map.of("output0", ready), 1, 3, 64, 64);
        selecting.output(
                selecting.node("TopK", "picture", selecting.ints(1)).outputs(2).get(0), TensorSpec.unknown("top"));

        assertThat(detect(model(rows(3 * CELLS, new float[] {32, 32, 16, 8, 0.75f, 1}), List.of("dog"))))
                .containsExactly(expected);
        assertThat(detect(Models.of(selecting.build(), Map.of(), List.of("dog"))))
                .containsExactly(expected);
        assertThatThrownBy(() -> detect(model(ready, List.of("dog")))).hasMessageContaining("does not settle");
    }

    @ParameterizedTest
    @ValueSource(strings = {"segment", "pose", "obb", "classify"})
    void refusesOtherTasksByName(String task) {
        Graph graph = Pictures.answering(Map.of("output0", columns(DOG_ROW)), 1, 3, 64, 64)
                .build();

        assertThatThrownBy(() -> detect(Models.of(graph, Map.of("task", task), PETS)))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("the task `" + task + "`");
    }

    @Test
    void refusesMoreValuesThanTheLabelsExplain() {
        assertThatThrownBy(() -> detect(model(columns(DOG_ROW), List.of("person"))))
                .hasMessageContaining("pose");
    }

    @Test
    void refusesAPoseHeadThatHasLostItsMetadata() {
        GraphBuilder graph = Pictures.answering(Map.of(), 1, 3, 64, 64);
        String part = graph.constant(Tensor.zeros(DataType.FLOAT32, 1, 4, CELLS));
        graph.output(
                graph.node("Concat", part, graph.add("Sigmoid", part), part)
                        .with("axis", 1)
                        .output(),
                TensorSpec.unknown("y"));

        assertThatThrownBy(() -> detect(Models.of(graph.build()))).hasMessageContaining("pose");
    }

    @ParameterizedTest
    @ValueSource(ints = {12, 13, 18})
    void runsSplitWithItsSizesAsAnAttributeOrAnInput(int opset, @TempDir Path folder) {
        Map<String, Attribute> axis = Map.of("axis", Attribute.of(1));
        Node split = new Node("split", "Split", List.of("head", "sizes"), List.of("scores", "boxes"), axis);
        Graph graph = new Graph(
                Opsets.of(opset),
                List.of(TensorSpec.of("images", DataType.FLOAT32, 1, 3, 64, 64)),
                List.of(TensorSpec.of("output0", DataType.FLOAT32, 1, 7, CELLS)),
                Map.of(
                        "head",
                        columns(new float[] {0, 0.75f, 0, 32, 32, 16, 8}),
                        "sizes",
                        Tensor.of(new long[] {3, 4}, 2)),
                List.of(
                        opset < 13 ? split.withInputs(List.of("head")).with("split", new long[] {3, 4}) : split,
                        new Node("join", "Concat", List.of("boxes", "scores"), List.of("output0"), axis)));
        Path file =
                Models.write(graph, Map.of("names", "{0: 'cat', 1: 'dog', 2: 'fish'}"), folder.resolve("yolo.onnx"));

        assertThat(detect(Model.read(file))).containsExactly(DOG);
    }

    @Test
    void padsOnlyToARectangleWhereTheSizeIsFree() {
        Tensor output = columns(new float[] {32, 16, 16, 8, 0, 0.75f, 0});
        Graph graph =
                Pictures.answering(Map.of("output0", output), -1, 3, -1, -1).build();
        Model model = Models.of(graph, Map.of("imgsz", "[64, 64]"), PETS);

        assertThat(detect(DetectTask.builder().fit(Fit.RECTANGLE), model)).containsExactly(DOG);
    }

    @Test
    void givesACoreMlPipelineItsThresholds() {
        Tensor box = Tensor.of(new float[] {0.5f, 0.5f, 0.25f, 0.125f}, 1, 4);
        GraphBuilder graph = Pictures.answering(Map.of("coordinates", box), 1, 3, 64, 64);
        String iou = graph.input(TensorSpec.of("iouThreshold", DataType.FLOAT32, 1));
        String score = graph.input(TensorSpec.of("confidenceThreshold", DataType.FLOAT32, 1));
        String dog = graph.constant(Tensor.of(new float[] {0, 1, 0}, 1, 3));
        graph.output(graph.add("Mul", dog, graph.add("Sub", iou, score)), TensorSpec.unknown("confidence"));

        assertThat(detect(DetectTask.builder().iou(0.875).minScore(0.125), Models.of(graph.build(), Map.of(), PETS)))
                .containsExactly(DOG);
    }

    @Test
    void keepsTheClassesThatAreAskedFor() {
        Model model = model(columns(DOG_ROW, new float[] {10, 30, 4, 4, 0.875f, 0, 0}), PETS);

        assertThat(detect(DetectTask.builder().classes(List.of("dog")).maxDetections(1), model))
                .containsExactly(DOG);
        assertThatThrownBy(() -> detect(DetectTask.builder().classes(List.of("dogs")), model))
                .hasMessageContainingAll("no class 'dogs'", "'dog'");
    }

    @Test
    void clipsBoxesToThePictureAndDropsThoseInThePadding() {
        Tensor output = columns(new float[] {0, 16, 16, 8, 0, 0.75f, 0}, new float[] {30, 4, 8, 8, 0.5f, 0, 0});

        assertThat(detect(model(output, PETS))).extracting(Detection::box).containsExactly(new Box(0, 0, 16, 8));
    }

    private static Model model(Tensor output, List<String> labels) {
        return Models.of(
                Pictures.answering(Map.of("output0", output), 1, 3, 64, 64).build(), Map.of(), labels);
    }

    private static List<Detection> detect(Model model) {
        return detect(DetectTask.builder(), model);
    }

    private static List<Detection> detect(DetectTask.Builder task, Model model) {
        return Pictures.predict(task.build(), model, Pictures.black(128, 64)).detections();
    }
}

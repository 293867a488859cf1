package io.millrace.engine.internal.pass.speed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.ModelException;
import io.millrace.engine.image.Fit;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.pass.RandomConvNet;
import io.millrace.engine.internal.pass.shape.DynamicPictureSize;
import io.millrace.engine.internal.support.PassFailures;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Models;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(PassFailures.class)
class SparseBoxesTest {
    private static final String SEEDS = "io.millrace.engine.internal.pass.RandomConvNet#seeds";
    private static final int BINS = 4;

    @ParameterizedTest
    @MethodSource(SEEDS)
    void theCellsThatPassKeepTheirBoxesAndScores(int seed) {
        Graph dense = detector(seed, 12, 20, 0.5f);
        Graph sparse = SparseBoxes.apply(dense, dense.inputs().get(0)).orElseThrow();

        assertThat(sparse.nodes())
                .noneMatch(node -> node.op().equals("Conv") && node.name().startsWith("box~"));
        expectSameCells(dense, sparse, seed);
    }

    @ParameterizedTest
    @MethodSource(SEEDS)
    void aDynamicGraphEqualsOneExportedAtTheOtherSize(int seed) {
        Graph square = detector(seed, 20, 20, 0.5f);
        Graph freed = SparseBoxes.apply(square, square.inputs().get(0))
                .flatMap(sparse -> DynamicPictureSize.apply(sparse, 4, SparseBoxes.inputs(1)))
                .orElseThrow();

        expectSameCells(detector(seed, 12, 28, 0.5f), freed, seed);
    }

    @Test
    void aHeadThatDecodesInAnotherWayIsNotMatched() {
        Graph cornerAnchors = detector(0, 12, 20, 0);
        assertThat(SparseBoxes.apply(cornerAnchors, cornerAnchors.inputs().get(0)))
                .isEmpty();
    }

    @Test
    void aGraphThatAddsAMapOfFixedSizeCannotBeMadeDynamic() {
        RandomConvNet net = new RandomConvNet(0, 11);
        String map = net.conv(net.input(1, 3, 8, 8), 3, 4, 3).output();
        Graph graph = net.build(net.graph.add("Add", map, net.graph.constant(Models.random(net.random, 1, 4, 8, 8))));
        assertThat(DynamicPictureSize.apply(graph, 4, Map.of())).isEmpty();
    }

    @Test
    void theRectangleOfASquareExportFindsWhatAnUntouchedWideExportFinds() throws IOException {
        BufferedImage noise = new BufferedImage(64, 32, BufferedImage.TYPE_INT_RGB);
        noise.setRGB(0, 0, 64, 32, new Random(1).ints(64 * 32).toArray(), 0, 64);
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        ImageIO.write(noise, "png", png);
        DetectTask.Builder task =
                DetectTask.builder().family("yolo").minScore(0.5).maxDetections(10);
        EngineOptions untouched = EngineOptions.DEFAULT.withOptimize(EngineOptions.Optimize.NONE);

        try (Predictor<Detections> wide =
                        Predictor.open(task.build(), Models.of(detector(1, 32, 64, 0.5f)), untouched, Limits.DEFAULT);
                Predictor<Detections> square =
                        Predictor.open(task.fit(Fit.RECTANGLE).build(), Models.of(detector(1, 64, 64, 0.5f)))) {
            assertThat(square.predict(png.toByteArray()).detections())
                    .hasSize(10)
                    .usingRecursiveComparison()
                    .withEqualsForType((a, b) -> Math.abs(a - b) < 1e-3, Double.class)
                    .isEqualTo(wide.predict(png.toByteArray()).detections());
        }
        assertThatThrownBy(() -> Predictor.open(task.build(), Models.of(detector(1, 64, 64, 0))))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("'rectangle'");
    }

    private static void expectSameCells(Graph dense, Graph sparse, int seed) {
        Tensor picture = Models.random(new Random(seed), dense.inputs().get(0).shape());
        Tensor all = Models.run(dense, Map.of("x", picture)).values().iterator().next();
        List<Tensor> cells = IntStream.range(0, all.length(2))
                .mapToObj(cell -> all.slice(2, cell, cell + 1))
                .toList();
        double[] scores =
                cells.stream().mapToDouble(SparseBoxesTest::best).sorted().toArray();
        for (double minScore :
                new double[] {0, scores[scores.length / 2] - 1e-4, scores[scores.length - 3] - 1e-4, 1.1}) {
            Map<String, Tensor> inputs = new HashMap<>(SparseBoxes.inputs(minScore));
            inputs.put("x", picture);
            Tensor found = Models.run(sparse, inputs).values().iterator().next();
            List<Tensor> expected = new ArrayList<>(List.of(all.slice(2, 0, 0)));
            cells.stream().filter(cell -> best(cell) > minScore - 1e-5).forEach(expected::add);
            assertThat(Models.error(Tensor.concat(2, expected), found)).isLessThan(1e-5);
        }
    }

    private static double best(Tensor cell) {
        return IntStream.range(4, cell.count())
                .mapToDouble(cell::getDouble)
                .max()
                .orElseThrow();
    }

    /** Strides 2 and 4, with a resize and a flattened map that hold the size. The weights follow from the seed. */
    private static Graph detector(int seed, int height, int width, float anchorOffset) {
        RandomConvNet net = new RandomConvNet(seed, 11);
        int[] halve = {2, 2};
        String fine = net.swish(net.conv(net.input(1, 3, height, width), 3, 6, 3)
                .with("strides", halve)
                .output());
        String coarse = net.swish(net.conv(fine, 6, 6, 3).with("strides", halve).output());
        String line = net.graph.add("Tanh", net.graph.reshape(coarse, 1, 2, 3, height * width / 16));
        coarse = net.graph.reshape(line, 1, 6, height / 4, width / 4);
        fine = net.graph.add("Add", fine, net.resize(coarse, 1, 6, height / 2, width / 2));
        int classes = new int[] {1, 3, 4 * BINS}[seed % 3];
        return net.build(net.graph.concat(
                2,
                List.of(
                        level(net, fine, classes, 2, anchors(height / 2, width / 2, anchorOffset)),
                        level(net, coarse, classes, 4, anchors(height / 4, width / 4, anchorOffset)))));
    }

    private static String level(RandomConvNet net, String map, int classes, int stride, Tensor anchors) {
        GraphBuilder graph = net.graph.scope("box");
        String box = net.activation(net.conv(map, 6, 5, 3).output());
        box = net.conv(net.swish(net.conv(box, 5, 7, 3).output()), 7, 4 * BINS, 1)
                .output();
        graph.scope("rest");
        String probabilities = graph.node("Softmax", graph.transpose(graph.reshape(box, 1, 4, BINS, -1), 0, 1, 3, 2))
                .with("axis", 3)
                .output();
        String sides = graph.add("MatMul", probabilities, graph.floats(0, 1, 2, 3));
        String near = graph.add("Sub", graph.constant(anchors), net.slice(sides, 0, 2, 1));
        String far = graph.add("Add", graph.constant(anchors), net.slice(sides, 2, 4, 1));
        String scores = graph.reshape(net.conv(map, 6, classes, 1).output(), 1, classes, -1);
        return graph.concat(
                1,
                List.of(
                        graph.add("Mul", graph.add("Add", near, far), graph.scalar(stride / 2.0)),
                        graph.add("Mul", graph.add("Sub", far, near), graph.scalar(stride)),
                        graph.add("Sigmoid", scores)));
    }

    private static Tensor anchors(int height, int width, float offset) {
        float[] anchors = new float[2 * height * width];
        for (int cell = 0; cell < height * width; cell++) {
            int row = cell / width;
            anchors[cell] = cell % width + offset;
            anchors[height * width + cell] = row + offset;
        }
        return Tensor.of(anchors, 1, 2, (long) height * width);
    }
}
